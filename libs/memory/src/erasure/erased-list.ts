import { erasedSchema, type ResponseOf, timeOf } from '#contracts';
import type { Recorded, Runs } from '#conversation';
import type { ConversationStreams, Store } from '#store';

const recordKind = 'erased';

export type Erased = ResponseOf<'listErasures'>;

function spelled(runs: Runs = []): Erased['revisions'] {
  return runs.map(([first, last]) => ({ first, last }));
}

/** Expiry is left out: a restored store has the same retention, and expires its turns again by itself. */
export async function noteErasures(
  store: Store,
  { tenant, events: stream }: ConversationStreams,
  erasures: readonly Recorded[],
): Promise<void> {
  for (const event of erasures) {
    const redaction = event.type === 'ContentErased' ? event.data : undefined;
    if (redaction?.cause === 'retention') continue;
    const erased: Erased = {
      tenant,
      streamId: stream.id,
      streamName: stream.name,
      kind: redaction ? 'redaction' : 'deletion',
      erasedAt: timeOf(event.recordedAt),
      actor: event.actor,
      revisions: spelled(redaction?.revisions),
      receiptRevisions: spelled(redaction?.receiptRevisions),
    };
    await store.records.put(recordKind, `${erased.erasedAt} ${stream.name} ${event.revision}`, erased);
  }
}

/** Oldest first. */
export async function erasedList(store: Store): Promise<Erased[]> {
  return (await store.records.list(recordKind)).map(({ value }) => erasedSchema.parse(value));
}
