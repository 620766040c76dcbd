import { lastMessageTimeOf } from '#conversation';
import type { ConversationStreams, ProjectionChange, Store, StoredEvent } from '#store';
import {
  completeDeletion,
  decodeEvent,
  deletionOf,
  openEvents,
  type Projection,
  textOf,
  textSchemas,
  undamaged,
} from '../core/index.js';

/** Lists each conversation with its tag, its user, its last change and its last message. A change also puts it in the queue of the upkeep lane. */
export const catalogProjection: Projection = { follows: 'events', project: catalogChanges };

async function catalogChanges(
  store: Store,
  streams: ConversationStreams,
  events: readonly StoredEvent[],
): Promise<ProjectionChange[]> {
  const { tenant, events: stream } = streams;
  const streamId = stream.id;
  if (events.some(({ type }) => type === 'ConversationDeleted')) return [{ kind: 'deleted', streamId }];
  const [first, last = first] = undamaged(
    events.length > 1 ? [events[0], events.at(-1)] : events,
    decodeEvent,
  );
  if (!first || !last) return [];
  const changes: ProjectionChange[] = [
    { kind: 'changed', streamId, tenant, firstAt: first.recordedAt, lastAt: last.recordedAt },
  ];
  if (first.type === 'ConversationStarted')
    changes.push({ kind: 'started', streamId, tenant, tag: first.data.tag });
  const lastMessageAt = lastMessageTimeIn(events);
  if (lastMessageAt !== undefined) changes.push({ kind: 'messaged', streamId, lastMessageAt });

  const assigned = events.findLast(({ type }) => type === 'UserAssigned');
  const [event] = undamaged([assigned], decodeEvent);
  const opened = event && (await openEvents(store, stream, [event.revision]))[0]?.opened;
  // With the key of the user's id destroyed, no erasure of that user would find what a deletion has left so far.
  if (event && !opened && (await deletionOf(store, streams)) === 'logged')
    await completeDeletion(store, streams);
  if (!opened) return changes;
  const { userId } = textSchemas.user.parse(JSON.parse(textOf(event, opened)));
  return [
    ...changes,
    {
      kind: 'userAssigned',
      streamId,
      userDigest: userId === null ? null : store.directory.digest(tenant, userId),
    },
  ];
}

function lastMessageTimeIn(events: readonly StoredEvent[]): number | undefined {
  for (const stored of events.toReversed()) {
    if (stored.type !== 'MessageAppended' && stored.type !== 'ConversationForked') continue;
    const [event] = undamaged([stored], decodeEvent);
    const time = event && lastMessageTimeOf(event);
    if (time !== undefined) return time;
  }
  return undefined;
}
