import { erasedSchema, type ResponseOf, timeOf } from '#contracts';
import type { Recorded, Runs } from '#conversation';
import type { ConversationStreams, EventLog, Store, Stream } from '#store';
import { undamaged } from '../log/event-codec.js';
import { decodeReceiptEvent } from '../receipts/receipt-events.js';

const recordKind = 'erased';

export type Erased = ResponseOf<'listErasures'>;

function spelled(runs: Runs = []): Erased['revisions'] {
  return runs.map(([first, last]) => ({ first, last }));
}

/** Times never go back within a stream, but receipts are a stream of their own and can be ahead of the events. */
async function timeOfLast(log: EventLog, receipts: Stream, runs: Runs = []): Promise<number> {
  const last = runs.at(-1)?.[1];
  const stored = last === undefined ? [] : await log.read(receipts, { from: last, to: last, limit: 1 });
  return undamaged(stored, decodeReceiptEvent)[0]?.recordedAt ?? 0;
}

/** Expiry is left out: a restored store has the same retention, and expires its turns again by itself. */
export async function noteErasures(
  store: Store,
  { tenant, events: stream, receipts }: ConversationStreams,
  erasures: readonly Recorded[],
): Promise<void> {
  for (const event of erasures) {
    const redaction = event.type === 'ContentErased' ? event.data : undefined;
    if (redaction?.cause === 'retention') continue;
    const receiptsTime = await timeOfLast(store.log, receipts, redaction?.receiptRevisions);
    const erased: Erased = {
      tenant,
      streamId: stream.id,
      streamName: stream.name,
      kind: redaction ? 'redaction' : 'deletion',
      erasedAt: timeOf(event.recordedAt),
      actor: event.actor,
      revisions: spelled(redaction?.revisions),
      receiptRevisions: spelled(redaction?.receiptRevisions),
      ...(receiptsTime > event.recordedAt && { receiptsRecordedBy: timeOf(receiptsTime) }),
    };
    await store.records.put(recordKind, `${erased.erasedAt} ${stream.name} ${event.revision}`, erased);
  }
}

/** Oldest first. */
export async function erasedList(store: Store): Promise<Erased[]> {
  return (await store.records.list(recordKind)).map(({ value }) => erasedSchema.parse(value));
}
