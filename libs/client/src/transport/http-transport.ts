import {
  fillPath,
  invalidField,
  type Operation,
  operations,
  type Problem,
  streamTypes,
  TurnlogError,
} from '#contracts';
import { ConnectionError, networkFailure, unexpectedAnswer } from './connection-error.js';
import { numberOf } from './number-of.js';
import type { TurnlogOptions } from './options.js';
import { type EncodedRequest, headerOf } from './encode-request.js';
import { eventsOf, linesOf, piecesOf } from './read-stream.js';
import type { Transport } from './transport.js';

const runtime = globalThis as {
  process?: { env?: Record<string, string | undefined> };
  location?: { origin: string };
};

let redirectMode: 'error' | 'manual' | undefined;

/**
 * Following a redirect could change a write into a GET. Only with `error` does Node keep no copy of a whole upload,
 * but Cloudflare Workers refuse that mode.
 */
function redirectModeOfRuntime(): 'error' | 'manual' {
  try {
    new Request('http://localhost', { redirect: 'error' });
    return 'error';
  } catch {
    return 'manual';
  }
}

/** Calls a server's REST API, with nothing but `fetch`. */
export class HttpTransport implements Transport {
  readonly url: string;
  readonly caller: string;
  readonly #headers: Record<string, string>;
  readonly #fetch: typeof fetch;

  constructor(options: TurnlogOptions) {
    const env = runtime.process?.env ?? {};
    this.url = baseUrlOf(
      options.url ?? (env.TURNLOG_URL || runtime.location?.origin) ?? 'http://127.0.0.1:4780',
    );
    const apiKey = (options.apiKey ?? env.TURNLOG_API_KEY)?.trim();
    this.#headers = apiKey ? { authorization: `Bearer ${headerOf('apiKey', apiKey)}` } : {};
    this.#fetch = options.fetch ?? ((...args) => fetch(...args));
    // An app's own `fetch` may add credentials, so each one counts as another caller.
    this.caller = JSON.stringify([this.url, apiKey, options.fetch && numberOf(options.fetch)]);
  }

  async text(request: EncodedRequest, attempt: AbortController): Promise<string> {
    try {
      return await (await this.#fetchAnswer(request, attempt)).text();
    } catch (error) {
      throw this.#failure(error);
    }
  }

  async stream(request: EncodedRequest, attempt: AbortController): Promise<AsyncIterable<string>> {
    try {
      return this.#itemsOf(
        await this.#fetchAnswer(request, attempt),
        operations[request.name],
        attempt.signal,
      );
    } catch (error) {
      throw this.#failure(error);
    }
  }

  async *#itemsOf(
    { body }: Response,
    { streams }: Operation,
    signal: AbortSignal,
  ): AsyncGenerator<string, void> {
    try {
      if (body) yield* (streams === 'events' ? eventsOf : linesOf)(piecesOf(body, signal));
    } catch (error) {
      throw this.#failure(error);
    }
  }

  #failure(error: unknown): Error {
    return error instanceof TurnlogError || error instanceof ConnectionError
      ? error
      : networkFailure(this.url, error);
  }

  async #fetchAnswer(request: EncodedRequest, attempt: AbortController): Promise<Response> {
    const operation: Operation = operations[request.name];
    const accept = operation.streams ? streamTypes[operation.streams] : 'application/json';
    // A browser's `fetch` refuses to be called as a method of another object.
    const send = this.#fetch;
    const response = await send(this.url + targetOf(operation, request), {
      method: operation.method,
      headers: { ...this.#headers, ...headersOf(request), accept },
      signal: attempt.signal,
      redirect: (redirectMode ??= redirectModeOfRuntime()),
      ...bodyOf(request, attempt),
    });
    const type = response.headers.get('content-type') ?? 'no content type';
    if (response.ok && type.startsWith(accept)) return response;
    if (type.startsWith('application/problem+json')) {
      const { code, detail, path, requiredTokens, retryAfterMs } =
        (await response.json()) as Partial<Problem>;
      if (code && detail) throw new TurnlogError(code, detail, { path, requiredTokens, retryAfterMs });
    } else await response.body?.cancel();
    if ([502, 503, 504].includes(response.status)) {
      throw new ConnectionError(
        'interrupted',
        `A gateway before Turnlog at ${this.url} answered ${response.status}.`,
      );
    }
    throw unexpectedAnswer(this.url, `${response.status} with ${type}`);
  }
}

function targetOf(operation: Operation, { params, query }: EncodedRequest): string {
  const filled = fillPath(operation, (name) => encodeURIComponent(params[name] ?? ''));
  const pairs = Object.entries(query).map((pair) => pair.map(encodeURIComponent).join('='));
  return pairs.length === 0 ? filled : `${filled}?${pairs.join('&')}`;
}

function headersOf({ idempotencyKey, body, lines }: EncodedRequest): Record<string, string> {
  return {
    ...(idempotencyKey !== undefined && { 'idempotency-key': idempotencyKey }),
    ...(body !== undefined && { 'content-type': 'application/json' }),
    ...(lines && { 'content-type': streamTypes.lines }),
  };
}

function bodyOf({ body, lines }: EncodedRequest, attempt: AbortController): object {
  if (!lines) return { body };
  if (Array.isArray(lines)) return { body: lines.join('') };
  return { body: uploadOf(lines, attempt), duplex: 'half', window: null };
}

/** If the caller's iterable throws, the request is aborted, so that the server sees that the upload is incomplete. */
function uploadOf(lines: AsyncGenerator<string>, attempt: AbortController): ReadableStream<Uint8Array> {
  const encoder = new TextEncoder();
  return new ReadableStream({
    async pull(controller) {
      try {
        const line = await lines.next();
        if (line.done) controller.close();
        else controller.enqueue(encoder.encode(line.value));
      } catch (error) {
        attempt.abort(error);
        throw error;
      }
    },
    async cancel() {
      await lines.return(undefined);
    },
  });
}

function baseUrlOf(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw invalidField('url', 'expected a URL with no password or query, such as http://127.0.0.1:4780.');
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}
