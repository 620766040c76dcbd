import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { oracleTokens, problemsOf, promptTokensOf } from '../../libs/messages/src/testing/index.js';
import { ResponsesWire } from './responses-wire.js';
import { type Format, type Said, signatureOf, wire } from './wire.js';

export interface UpstreamCall {
  readonly format: Format | 'openai-responses';
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
  readonly body: any;
  /** Of the prompt with its tools, by an independent count. */
  readonly tokens: number;
  readonly response: ServerResponse;
  /** Resolves once the answer has ended or the proxy has hung up. */
  readonly closed: Promise<unknown>;
  /** The events of a stream that says this. */
  readonly eventsOf: (said: Said) => string[];
  /** Begins a stream with these events, and leaves it open. */
  readonly begin: (events: readonly string[]) => Promise<unknown>;
  readonly say: (said: Said) => void;
}

const formatsByPath = new Map<string, UpstreamCall['format']>([
  ['/v1/chat/completions', 'openai'],
  ['/v1/responses', 'openai-responses'],
  ['/v1/messages', 'anthropic'],
]);

type Script = Said | ((call: UpstreamCall) => unknown);

/** A provider on a loopback port. Like a real one, it refuses a prompt that is invalid or leaves no room for the output. */
export class Upstream {
  calls: UpstreamCall[] = [];
  refusals: string[] = [];
  windowTokens = Infinity;
  /** The calls that are no chat. Each is answered with an empty list. */
  others: { method?: string; url: string; headers: IncomingHttpHeaders; text: string }[] = [];
  private readonly responses = new ResponsesWire();
  private queue: Script[] = [];
  private readonly server = createServer((request, response) => void this.serve(request, response));

  static async start() {
    const upstream = new Upstream();
    await once(upstream.server.listen(0, '127.0.0.1'), 'listening');
    return upstream;
  }

  get env() {
    const url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return { TURNLOG_PROXY_OPENAI_URL: `${url}/v1`, TURNLOG_PROXY_ANTHROPIC_URL: url };
  }

  get last() {
    return this.calls.at(-1)!;
  }

  /** What the next calls get, one each. After that the model says "Noted.". */
  next(...scripts: Script[]) {
    this.queue.push(...scripts);
  }

  /** Leaves the next call for the test to answer. */
  hold() {
    return new Promise<UpstreamCall>((resolve) => this.next(resolve));
  }

  reset() {
    [this.calls, this.refusals, this.queue, this.windowTokens] = [[], [], [], Infinity];
    this.others = [];
  }

  async close() {
    const closed = once(this.server.close(), 'close');
    this.server.closeAllConnections();
    await closed;
  }

  private async serve(request: IncomingMessage, response: ServerResponse) {
    const { method, url = '', headers } = request;
    const format = formatsByPath.get(url.replace(/\?.*/, ''));
    const closed = once(response, 'close');
    const text = await readText(request);
    if (!format) {
      this.others.push({ method, url, headers, text });
      return sendJson(response, 200, { object: 'list', data: [] }, { 'x-request-id': 'req_1' });
    }
    const body = JSON.parse(text);
    const api = format === 'openai-responses' ? this.responses : wire[format];
    const begin = (events: readonly string[]) => {
      response.writeHead(200, { 'content-type': 'text/event-stream', 'x-request-id': 'req_1' });
      return new Promise((resolve) => response.write(events.join(''), resolve));
    };
    const eventsOf = (said: Said) => api.events(said, body);
    const say = (said: Said) => {
      if (body.stream) void begin(eventsOf(said)).then(() => response.end());
      else sendJson(response, 200, api.whole(said, body), { 'x-request-id': 'req_1' });
    };
    const prompt = { messages: body.messages ?? body.input, system: body.system ?? body.instructions };
    const tokens = promptTokensOf(prompt) + (body.tools ? oracleTokens(JSON.stringify(body.tools)) / 2 : 0);
    const call = {
      format,
      url,
      headers,
      text,
      body,
      tokens,
      response,
      closed,
      eventsOf,
      begin,
      say,
    } as const;
    this.calls.push(call);

    const problems = this.problemsOf(call);
    this.refusals.push(...problems);
    if (problems.length > 0) return sendJson(response, 400, { error: { message: problems.join('; ') } });
    const script = this.queue.shift() ?? { text: 'Noted.' };
    if (typeof script === 'function') script(call);
    else say(script);
  }

  private problemsOf({ format, body, tokens }: UpstreamCall) {
    const isPrefilled = format === 'anthropic' && body.messages.at(-1).role === 'assistant';
    const messages = isPrefilled ? body.messages.slice(0, -1) : (body.messages ?? body.input);
    const problems = problemsOf(format, { messages, system: body.system, model: body.model });
    if (format === 'openai-responses') problems.push(...this.responses.problemsOf(body));
    const total = tokens + (body.max_completion_tokens ?? body.max_tokens ?? body.max_output_tokens ?? 0);
    if (total > this.windowTokens) problems.push(`${total} tokens in a window of ${this.windowTokens}`);
    for (const block of messages.flatMap(({ content }: any) => content ?? [])) {
      if (block.type === 'thinking' && block.signature !== signatureOf(block.thinking))
        problems.push('bad signature');
    }
    return problems;
  }
}

export function sendJson(response: ServerResponse, status: number, body: object, headers?: object) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
