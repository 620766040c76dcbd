import type { OperationName } from '#contracts';
import type { CallOptions } from './options.js';
import { ConnectionError, parseAnswer } from './connection-error.js';
import { backOff, mayRetry } from './retry.js';
import type { Sender } from './sender.js';

/** With the backoff, about half a minute: enough for a server to restart. */
const maxReconnects = 12;
/** A connection that lasted this long was healthy, even if nothing happened on it. */
const healthyMs = 10_000;

/** Each event's JSON text, once and in order, across broken connections and restarts of the server. */
export async function* follow(
  sender: Sender,
  name: OperationName,
  request: { fromRevision?: number; live?: boolean },
  options: CallOptions,
): AsyncGenerator<string, void> {
  const { url } = sender.transport;
  let { fromRevision } = request;
  let hasStarted = false;
  for (let failures = 0; ; failures++) {
    const startedAt = Date.now();
    try {
      const events = await sender.stream(name, { ...request, fromRevision }, options);
      hasStarted = true;
      for await (const event of events) {
        [fromRevision, failures] = [(parseAnswer(url, event) as { revision: number }).revision + 1, 0];
        yield event;
      }
      if (request.live === false) return;
      throw new ConnectionError('interrupted', `Turnlog at ${url} closed the stream of events.`);
    } catch (error) {
      const code = error instanceof ConnectionError ? error.code : undefined;
      // The app closed its own Turnlog, which is the usual end of a stream that has no last event.
      if (code === 'closed' && hasStarted && request.live !== false) return;
      const wasCut = code === 'interrupted';
      if (wasCut && Date.now() - startedAt > healthyMs) [hasStarted, failures] = [true, 0];
      if (!(hasStarted || wasCut) || failures >= maxReconnects || !mayRetry(error, true)) throw error;
      await backOff(error, failures, options.signal);
      options = { ...options, maxRetries: 0 };
    }
  }
}
