import { erasedSchema, type ResponseOf, timeOf } from '#contracts';
import type { Recorded, Runs } from '#conversation';
import type { ConversationStreams, EventLog, Store, Stream } from '#store';
import { decodeEvent, isErasure, type Projection, undamaged } from '../core/index.js';
import { decodeReceiptEvent } from '../receipts/receipt-events.js';
import { completeErasures } from './eraser.js';

const recordKind = 'erased';

export type Erased = ResponseOf<'listErasures'>;

function rangesOf(runs: Runs = []): Erased['revisions'] {
  return runs.map(([first, last]) => ({ first, last }));
}

/** Times never go back within a stream, but receipts are a stream of their own and can be ahead of the events. */
async function timeOfLast(log: EventLog, receipts: Stream, runs: Runs = []): Promise<number> {
  const [, last] = runs.at(-1) ?? [];
  const stored = last === undefined ? [] : await log.read(receipts, { from: last, to: last, limit: 1 });
  return undamaged(stored, decodeReceiptEvent)[0]?.recordedAt ?? 0;
}

/** The checkpoint passes an erasure only once its keys are destroyed. That finishes one that a crash cut short. */
export const erasuresProjection: Projection = {
  follows: 'events',
  async project(store, streams, events) {
    const erasures = undamaged(events.filter(isErasure), decodeEvent);
    await completeErasures(store, streams, erasures);
    await addToList(store, streams, erasures);
    return [];
  },
};

/** Expiry is left out: a restored store has the same retention, and expires its turns again by itself. */
async function addToList(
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
      revisions: rangesOf(redaction?.revisions),
      receiptRevisions: rangesOf(redaction?.receiptRevisions),
      ...(receiptsTime > event.recordedAt && { receiptsRecordedBy: timeOf(receiptsTime) }),
    };
    await store.records.put(recordKind, `${erased.erasedAt} ${stream.name} ${event.revision}`, erased);
  }
}

/** Oldest first. */
export async function erasedList(store: Store): Promise<Erased[]> {
  return (await store.records.list(recordKind)).map(({ value }) => erasedSchema.parse(value));
}
