import { maxTimerMs, type OperationName } from '#contracts';
import type { CallOptions } from './options.js';
import { ConnectionError, parseAnswer } from './connection-error.js';
import { type EncodedRequest, encodeRequest } from './encode-request.js';
import { backOff, mayRetry } from './retry.js';
import type { Transport } from './transport.js';

/** Sends operations over a transport, with timeouts and retries. */
export class Sender {
  readonly #timeoutMs: number;
  readonly #maxRetries: number;

  constructor(
    readonly transport: Transport,
    { timeoutMs, maxRetries }: Omit<CallOptions, 'signal'>,
  ) {
    this.#timeoutMs = timeoutMs ?? 60_000;
    this.#maxRetries = maxRetries ?? 4;
  }

  /** The whole answer, as JSON text. */
  text(name: OperationName, request: object, options: CallOptions): Promise<string> {
    return this.#send(name, request, options, (encoded, attempt) => this.transport.text(encoded, attempt));
  }

  /** The whole answer, parsed. */
  async value(name: OperationName, request: object, options: CallOptions): Promise<unknown> {
    const { transport } = this;
    if (!transport.value) return parseAnswer(transport.url, await this.text(name, request, options));
    return this.#send(name, request, options, (encoded, attempt) => transport.value!(encoded, attempt));
  }

  /** Resolves once the stream has started, with the JSON text of each item. Leaving the loop ends the stream. */
  stream(name: OperationName, request: object, options: CallOptions): Promise<AsyncIterable<string>> {
    return this.#send(name, request, options, async (encoded, attempt) =>
      untilAborted(await this.transport.stream(encoded, attempt), attempt, options.signal),
    );
  }

  async #send<Value>(
    name: OperationName,
    request: { wait?: unknown },
    options: CallOptions,
    run: (encoded: EncodedRequest, attempt: AbortController) => Promise<Value>,
  ): Promise<Value> {
    const encoded = encodeRequest(name, request);
    const isLong = encoded.lines !== undefined || request.wait === true;
    const timeoutMs = options.timeoutMs ?? (isLong ? Infinity : this.#timeoutMs);
    const canResend = encoded.lines === undefined || Array.isArray(encoded.lines);
    const maxRetries = canResend ? (options.maxRetries ?? this.#maxRetries) : 0;
    for (let retries = 0; ; retries++) {
      try {
        return await this.#withTimeout(timeoutMs, options.signal, (attempt) => run(encoded, attempt));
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
    const timeOut = (): void => {
      const message = `Turnlog at ${this.transport.url} did not answer within ${timeoutMs} ms.`;
      attempt.abort(new ConnectionError('timeout', message));
    };
    const timer = setTimeout(timeOut, Math.min(timeoutMs, maxTimerMs));
    signal?.addEventListener('abort', abort);
    try {
      return await run(attempt);
    } catch (error) {
      attempt.signal.throwIfAborted();
      throw error;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }
}

async function* untilAborted(
  items: AsyncIterable<string>,
  attempt: AbortController,
  signal: AbortSignal | undefined,
): AsyncGenerator<string, void> {
  const abort = (): void => attempt.abort(signal?.reason);
  signal?.addEventListener('abort', abort);
  let hasEnded = false;
  try {
    signal?.throwIfAborted();
    yield* items;
    attempt.signal.throwIfAborted();
    hasEnded = true;
  } catch (error) {
    attempt.signal.throwIfAborted();
    throw error;
  } finally {
    signal?.removeEventListener('abort', abort);
    if (!hasEnded) attempt.abort();
  }
}
