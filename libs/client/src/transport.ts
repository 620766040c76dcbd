import { invalidField, type Operation, type Problem, TurnlogError } from '#contracts';
import type { CallOptions } from './calls.js';
import { ConnectionError, networkFailure, unexpectedAnswer } from './connection-error.js';
import { type EncodedRequest, encodeRequest, headerOf } from './encode-request.js';
import { backOff, mayRetry } from './retry.js';

export interface TurnlogOptions {
  /** Default: `TURNLOG_URL`, or in a browser the page's origin, or `http://127.0.0.1:4780`. */
  readonly url?: string | undefined;
  /** Default: `TURNLOG_API_KEY`. */
  readonly apiKey?: string | undefined;
  /** For each attempt. Default: 60 seconds. It does not apply to an upload of lines, or to a call with `wait`. */
  readonly timeoutMs?: number | undefined;
  /** Default: 4. */
  readonly maxRetries?: number | undefined;
  readonly fetch?: typeof fetch | undefined;
}

const runtime = globalThis as {
  process?: { env?: Record<string, string | undefined> };
  location?: { origin: string };
};

/** `setTimeout` fires at once beyond this. */
const maxTimerMs = 2 ** 31 - 1;

const mediaTypes = { lines: 'application/x-ndjson', events: 'text/event-stream' };

/** A misspelt `url` would otherwise send the conversation to the default server. */
function checkOptions(options: TurnlogOptions): void {
  if (typeof options !== 'object') throw invalidField('options', 'must be an object, such as { url }.');
  const names = ['url', 'apiKey', 'timeoutMs', 'maxRetries', 'fetch'] satisfies (keyof TurnlogOptions)[];
  const unknown = Object.keys(options).find((name) => !names.some((known) => known === name));
  if (unknown) throw invalidField(unknown, `is no option. Choose from: ${names.join(', ')}.`);
}

const fetchNumbers = new WeakMap<object, number>();
let fetchCount = 0;

/** An app's own `fetch` may add credentials, so each one counts as another caller. */
function numberOf(ownFetch: object): number {
  if (!fetchNumbers.has(ownFetch)) fetchNumbers.set(ownFetch, ++fetchCount);
  return fetchNumbers.get(ownFetch)!;
}

/** Sends operations over HTTP, with timeouts and retries. */
export class Transport {
  readonly url: string;
  /** Equal in two transports that the server takes for the same caller. It holds the API key. */
  readonly caller: string;
  readonly #headers: Record<string, string>;
  readonly #fetch: typeof fetch;
  readonly #timeoutMs: number;
  readonly #maxRetries: number;

  constructor(options: TurnlogOptions) {
    checkOptions(options);
    const env = runtime.process?.env ?? {};
    this.url = baseUrlOf(
      options.url ?? (env.TURNLOG_URL || runtime.location?.origin) ?? 'http://127.0.0.1:4780',
    );
    const apiKey = (options.apiKey ?? env.TURNLOG_API_KEY)?.trim();
    this.#headers = apiKey ? { authorization: `Bearer ${headerOf('apiKey', apiKey)}` } : {};
    this.#fetch = options.fetch ?? ((...args) => fetch(...args));
    this.caller = JSON.stringify([this.url, apiKey, options.fetch && numberOf(options.fetch)]);
    this.#timeoutMs = options.timeoutMs ?? 60_000;
    this.#maxRetries = options.maxRetries ?? 4;
  }

  /** The whole answer, as text. */
  text(operation: Operation, request: object, options: CallOptions): Promise<string> {
    return this.#send(operation, request, options, (response) => response.text());
  }

  /** The answer, as pieces of text. Leaving the loop closes the connection. */
  async *stream(operation: Operation, request: object, options: CallOptions): AsyncGenerator<string, void> {
    const { body, aborted } = await this.#send(operation, request, options, async (response, aborted) => ({
      body: response.body ?? new Blob([]).stream(),
      aborted,
    }));
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    const cancel = (): void => void reader.cancel().catch(() => {});
    options.signal?.addEventListener('abort', cancel);
    try {
      options.signal?.throwIfAborted();
      for (let piece = await reader.read(); !piece.done; piece = await reader.read()) yield piece.value;
      options.signal?.throwIfAborted();
    } catch (error) {
      options.signal?.throwIfAborted();
      aborted.throwIfAborted();
      throw networkFailure(this.url, error);
    } finally {
      options.signal?.removeEventListener('abort', cancel);
      cancel();
    }
  }

  async #send<Value>(
    operation: Operation,
    request: { wait?: unknown },
    options: CallOptions,
    read: (response: Response, aborted: AbortSignal) => Promise<Value>,
  ): Promise<Value> {
    const encoded = encodeRequest(operation, request);
    const isLong = operation.takesLines === true || request.wait === true;
    const timeoutMs = options.timeoutMs ?? (isLong ? Infinity : this.#timeoutMs);
    const maxRetries = typeof encoded.body === 'object' ? 0 : (options.maxRetries ?? this.#maxRetries);
    for (let retries = 0; ; retries++) {
      try {
        return await this.#withTimeout(timeoutMs, options.signal, async (attempt) =>
          read(await this.#fetchAnswer(operation, encoded, attempt), attempt.signal),
        );
      } catch (error) {
        if (!(retries < maxRetries && mayRetry(error, encoded.isRepeatable))) throw error;
        await backOff(error, retries, options.signal);
      }
    }
  }

  /** It avoids `AbortSignal.any`, which would leak a little memory on a long-lived signal with every call. */
  async #withTimeout<Value>(
    timeoutMs: number,
    signal: AbortSignal | undefined,
    run: (attempt: AbortController) => Promise<Value>,
  ): Promise<Value> {
    signal?.throwIfAborted();
    const attempt = new AbortController();
    const abort = (): void => attempt.abort(signal?.reason);
    const timer = setTimeout(
      () =>
        attempt.abort(
          new ConnectionError('timeout', `Turnlog at ${this.url} did not answer within ${timeoutMs} ms.`),
        ),
      Math.min(timeoutMs, maxTimerMs),
    );
    signal?.addEventListener('abort', abort);
    try {
      return await run(attempt);
    } catch (error) {
      attempt.signal.throwIfAborted();
      throw error instanceof TurnlogError || error instanceof ConnectionError
        ? error
        : networkFailure(this.url, error);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }

  async #fetchAnswer(
    operation: Operation,
    { target, headers, body }: EncodedRequest,
    attempt: AbortController,
  ): Promise<Response> {
    const accept = operation.streams ? mediaTypes[operation.streams] : 'application/json';
    // A browser's `fetch` refuses to be called as a method of another object.
    const send = this.#fetch;
    const response = await send(this.url + target, {
      method: operation.method,
      headers: { ...this.#headers, ...headers, accept },
      signal: attempt.signal,
      // To follow a redirect, `fetch` would keep a copy of the whole upload, and could change a write into a GET.
      redirect: 'error',
      ...(typeof body === 'object'
        ? { body: uploadOf(body, attempt), duplex: 'half', window: null }
        : { body }),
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
