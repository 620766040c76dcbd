import type { EncodedRequest, Transport } from '#client';
import {
  invalidField,
  type JsonObject,
  JsonStream,
  jsonValueOf,
  type Limits,
  type Operation,
  operationList,
  operations,
  readJson,
  tooManyBytes,
  writeJson,
  writeJsonLine,
} from '#contracts';
import { fieldReader, type Gateway } from '#service';
import type { OpenCalls } from './open-calls.js';
import type { Identity } from './read-options.js';

const utf8 = new TextDecoder();
const fieldReaders = new Map(operationList.map(([name, operation]) => [name, fieldReader(operation)]));

/** One opened Turnlog, as all of its clients share it. */
export interface Engine {
  readonly id: string;
  readonly gateway: Gateway;
  readonly limits: Limits;
  readonly calls: OpenCalls;
}

/** Hands a request to the gateway as the REST routes would, with no socket between. */
export class InProcessTransport implements Transport {
  readonly url = 'turnlog:embedded';
  readonly caller: string;

  constructor(
    private readonly engine: Engine,
    private readonly identity: Identity,
  ) {
    this.caller = JSON.stringify([engine.id, identity]);
  }

  text(request: EncodedRequest, attempt: AbortController): Promise<string> {
    return this.run(attempt, async () => {
      const answer = await this.call(request, attempt);
      return answer instanceof JsonStream ? joined(answer) : writeJson(answer);
    });
  }

  value(request: EncodedRequest, attempt: AbortController): Promise<unknown> {
    return this.run(attempt, async () => {
      const answer = await this.call(request, attempt);
      return answer instanceof JsonStream ? JSON.parse(await joined(answer)) : jsonValueOf(answer);
    });
  }

  async stream(request: EncodedRequest, attempt: AbortController): Promise<AsyncIterable<string>> {
    const started = this.engine.calls.run(() => this.call(request, attempt)) as Promise<AsyncGenerator>;
    const onEnd = this.engine.calls.abortAtClose(attempt, async () => (await started).return(undefined));
    try {
      const items = await unlessAborted(started, attempt.signal);
      const next = (): Promise<IteratorResult<unknown>> => this.run(attempt, () => items.next());
      // Over HTTP a stream of lines starts with its first line, so a failure before that one is retried.
      const { streams }: Operation = operations[request.name];
      return textsOf(next, streams === 'lines' ? await next() : undefined, onEnd);
    } catch (error) {
      attempt.abort(error);
      throw error;
    }
  }

  /** As on a server, work that has begun goes on when its caller gives up. */
  private async run<Value>({ signal }: AbortController, work: () => Promise<Value>): Promise<Value> {
    signal.throwIfAborted();
    return unlessAborted(this.engine.calls.run(work), signal);
  }

  private call(request: EncodedRequest, attempt: AbortController): Promise<unknown> {
    const { gateway, limits } = this.engine;
    const { name, body, lines } = request;
    return gateway.call(name, () => fieldReaders.get(name)!(request, bodyOf(body, limits)), {
      ...this.identity,
      transport: 'embedded',
      signal: attempt.signal,
      acceptsJsonStream: true,
      lines: lines && readLines(lines, limits.requestBytes, attempt),
    });
  }
}

async function joined({ pieces }: JsonStream): Promise<string> {
  let text = '';
  for await (const piece of pieces) text += piece;
  return text;
}

function bodyOf(text: string | undefined, { requestBytes, jsonDepth }: Limits): JsonObject {
  if (text === undefined) return {};
  if (Buffer.byteLength(text) > requestBytes) throw tooManyBytes('body', requestBytes);
  return readJson(text, jsonDepth) as JsonObject;
}

async function* readLines(
  lines: NonNullable<EncodedRequest['lines']>,
  maxBytes: number,
  attempt: AbortController,
): AsyncGenerator<string> {
  const source = Array.isArray(lines) ? lines.values() : lines;
  // The caller gets the error of its own iterable, and the operation learns that the upload is incomplete.
  const next = (): Promise<IteratorResult<string>> =>
    unlessAborted(Promise.resolve(source.next()), attempt.signal).catch((error: unknown) => {
      attempt.abort(error);
      throw invalidField('lines', 'ended early.');
    });
  try {
    for (let number = 1, line = await next(); !line.done; number++, line = await next()) {
      // Through UTF-8 and back, as over HTTP: that drops a byte order mark, and mends half a surrogate pair.
      const bytes = Buffer.from(line.value).subarray(0, -1);
      if (bytes.length > maxBytes) throw tooManyBytes(`line ${number}`, maxBytes);
      yield utf8.decode(bytes);
    }
  } finally {
    // Not awaited: the caller's iterable may be waiting for a line that never comes.
    if (!Array.isArray(lines)) lines.return(undefined).catch(() => {});
  }
}

async function* textsOf(
  next: () => Promise<IteratorResult<unknown>>,
  first: IteratorResult<unknown> | undefined,
  onEnd: () => void,
): AsyncGenerator<string, void> {
  for (let item = first ?? (await next()); !item.done; item = await next())
    yield writeJsonLine(item.value).trimEnd();
  onEnd();
}

function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
