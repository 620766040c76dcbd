import { mergeRuns, toRuns } from '#conversation';
import { giveWay } from '#pacing';
import type { EventLog, StoredEvent, Stream } from '#store';
import { pagesOf } from '../core/index.js';

/** A gap of up to this many unwanted events is read through, which costs less than another query. */
const longestGap = 32;

/** These events in the order of the log, without their text. */
export async function* headersOf(
  log: EventLog,
  stream: Stream,
  revisions: readonly number[],
): AsyncGenerator<StoredEvent> {
  const wanted = new Set(revisions);
  for (const [from, to] of mergeRuns(toRuns(revisions).map(([first, last]) => [first, last + longestGap]))) {
    for await (const page of pagesOf(log, stream, { from, to: to - longestGap }))
      yield* page.filter(({ revision }) => wanted.has(revision));
    await giveWay();
  }
}
