import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

/**
 * What happens to a request. With `hang` it never arrives and gets no answer, with `lose answer` it arrives and its
 * connection breaks, and a number is the status of the gateway's own answer.
 */
export type Fault = 'hang' | 'break' | 'lose answer' | number;

/** Stands before a Turnlog server on a loopback port, and fails as a test tells it to. */
export class Gateway {
  /** Each request so far, as its method and the last part of its path. */
  readonly requests: string[] = [];
  fault: Fault | ((request: string) => Fault | undefined) | undefined;
  private readonly server = createServer((request, response) => {
    this.serve(request, response).catch(() => response.destroy());
  });

  private constructor(private readonly target: () => string) {}

  static async start(target: () => string): Promise<Gateway> {
    const gateway = new Gateway(target);
    await once(gateway.server.listen(0, '127.0.0.1'), 'listening');
    return gateway;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Requests pass until this one. It meets `fault`, and so does its retry. All others from then on break. */
  failFrom(first: string, fault: Fault): void {
    let hasBegun = false;
    this.fault = (request) => {
      if (request !== first) return hasBegun ? 'break' : undefined;
      hasBegun = true;
      return fault;
    };
  }

  async close(): Promise<void> {
    const closed = once(this.server.close(), 'close');
    this.server.closeAllConnections();
    await closed;
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', url = '', headers } = request;
    const name = `${method} ${url.split('?')[0]!.split('/')[4] ?? 'conversation'}`;
    this.requests.push(name);
    const fault = typeof this.fault === 'function' ? this.fault(name) : this.fault;
    if (fault === 'hang') return;
    if (fault === 'break') return void response.destroy();
    if (typeof fault === 'number') return void response.writeHead(fault).end();
    const body = await buffer(request);
    const passed = ['accept', 'authorization', 'content-type', 'idempotency-key'].filter(
      (key) => key in headers,
    );
    const answer = await fetch(this.target() + url, {
      method,
      headers: Object.fromEntries(passed.map((key) => [key, String(headers[key])])),
      body: body.length > 0 ? body : undefined,
    });
    const text = await answer.text();
    if (fault === 'lose answer') response.destroy();
    else
      response
        .writeHead(answer.status, { 'content-type': answer.headers.get('content-type') ?? '' })
        .end(text);
  }
}
