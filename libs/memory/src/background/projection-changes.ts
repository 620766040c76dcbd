import { summaryRevisionsOf } from '#context';
import type { Recorded } from '#conversation';
import type { ConversationStreams, ProjectionChange, Store, StoredEvent } from '#store';
import { textSchemas } from '../conversations/texts.js';
import { decodeEvent, undamaged } from '../log/event-codec.js';
import { openEvents } from '../log/read-stream.js';
import { decodeReceiptEvent, firstRevisionOf } from '../receipts/receipt-events.js';

export function erasuresAmong(events: readonly StoredEvent[]): Recorded[] {
  return undamaged(
    events.filter(({ type }) => type === 'ContentErased' || type === 'ConversationDeleted'),
    decodeEvent,
  );
}

/** What some consecutive events of a conversation mean for the catalog and the due work. */
export async function catalogChanges(
  store: Store,
  { tenant, events: stream }: ConversationStreams,
  events: readonly StoredEvent[],
): Promise<ProjectionChange[]> {
  const streamId = stream.id;
  if (events.some(({ type }) => type === 'ConversationDeleted')) return [{ kind: 'deleted', streamId }];
  const [first, last = first] = undamaged(
    events.length > 1 ? [events[0], events.at(-1)] : events,
    decodeEvent,
  );
  if (!first || !last) return [];
  const changed = {
    kind: 'changed',
    streamId,
    tenant,
    firstAt: first.recordedAt,
    lastAt: last.recordedAt,
  } as const;

  const assigned = events.findLast(({ type }) => type === 'UserAssigned');
  const opened = assigned && (await openEvents(store, stream, [assigned.revision]))[0]?.opened;
  if (!opened) return [changed];
  const { userId } = textSchemas.user.parse(JSON.parse(opened.plain.toString()));
  return [
    changed,
    {
      kind: 'userAssigned',
      streamId,
      userDigest: userId === null ? null : store.directory.digest(tenant, userId),
    },
  ];
}

/** Which summary revisions some consecutive receipts carried, as runs. */
export function carriedChanges(
  streams: ConversationStreams,
  events: readonly StoredEvent[],
): ProjectionChange[] {
  const runs: { kind: 'carried'; streamId: number; summary: number; first: number; last: number }[] = [];
  const open = new Map<number, (typeof runs)[number]>();
  for (const event of undamaged(events, decodeReceiptEvent)) {
    if (event.type !== 'PromptRecorded') continue;
    const [first, last] = [firstRevisionOf(event), event.revision];
    for (const summary of summaryRevisionsOf(event.data.selection)) {
      const run = open.get(summary);
      if (run?.last === first - 1) {
        run.last = last;
        continue;
      }
      const started = { kind: 'carried' as const, streamId: streams.events.id, summary, first, last };
      open.set(summary, started);
      runs.push(started);
    }
  }
  return runs;
}
