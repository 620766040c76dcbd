import type { ConversationStreams, ProjectionChange, Store, StoredEvent } from '#store';
import { decodeEvent, openEvents, type Projection, textOf, textSchemas, undamaged } from '../core/index.js';

/** Lists each conversation with its user and its last change. A change also puts it in the queue of the upkeep lane. */
export const catalogProjection: Projection = { follows: 'events', project: catalogChanges };

async function catalogChanges(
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
  const [event] = undamaged([assigned], decodeEvent);
  const opened = event && (await openEvents(store, stream, [event.revision]))[0]?.opened;
  if (!opened) return [changed];
  const { userId } = textSchemas.user.parse(JSON.parse(textOf(event, opened)));
  return [
    changed,
    {
      kind: 'userAssigned',
      streamId,
      userDigest: userId === null ? null : store.directory.digest(tenant, userId),
    },
  ];
}
