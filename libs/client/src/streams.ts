import { createParser } from 'eventsource-parser';
import type { Operation } from '#contracts';
import type { CallOptions } from './calls.js';
import { ConnectionError } from './connection-error.js';
import { backOff, mayRetry } from './retry.js';
import type { Transport } from './transport.js';

/** With the backoff, about half a minute: enough for a server to restart. */
const maxReconnects = 12;
/** A connection that lasted this long was healthy, even if nothing happened on it. */
const healthyMs = 10_000;

export async function* linesOf(pieces: AsyncIterable<string>): AsyncGenerator<string, void> {
  let unfinished = '';
  for await (const piece of pieces) {
    const [first = '', ...others] = piece.split('\n');
    const lines = [unfinished + first, ...others];
    unfinished = lines.pop() ?? '';
    yield* lines.filter((line) => line.trim() !== '');
  }
  if (unfinished.trim() !== '') yield unfinished;
}

/** Each event's data, once and in order, across broken connections and restarts of the server. */
export async function* follow(
  transport: Transport,
  operation: Operation,
  request: { fromRevision?: number; live?: boolean },
  options: CallOptions,
): AsyncGenerator<string, void> {
  let { fromRevision } = request;
  let hasStarted = false;
  for (let failures = 0; ; failures++) {
    const startedAt = Date.now();
    const events: { id?: string | undefined; data: string }[] = [];
    const parser = createParser({ onEvent: (event) => events.push(event) });
    try {
      for await (const piece of transport.stream(operation, { ...request, fromRevision }, options)) {
        hasStarted = true;
        parser.feed(piece);
        for (const { id, data } of events.splice(0)) {
          [fromRevision, failures] = [Number(id) + 1, 0];
          yield data;
        }
      }
      if (request.live === false) return;
      throw new ConnectionError('interrupted', `Turnlog at ${transport.url} closed the stream of events.`);
    } catch (error) {
      const wasCut = error instanceof ConnectionError && error.code === 'interrupted';
      if (wasCut && Date.now() - startedAt > healthyMs) [hasStarted, failures] = [true, 0];
      if (!(hasStarted || wasCut) || failures >= maxReconnects || !mayRetry(error, true)) throw error;
      await backOff(error, failures, options.signal);
      options = { ...options, maxRetries: 0 };
    }
  }
}
