// Which conversations descend from one another. A conversation joins its family before its events are written, and
// not through a projection, so a redaction also finds a fork that is still being made, and waits for no read model.
import { z } from 'zod';
import type { ConversationStreams, Store } from '#store';

const memberSchema = z.object({ streamId: z.int(), streamName: z.string() });

function kindOf(tenant: string, family: string): string {
  return `family ${JSON.stringify([tenant, family])}`;
}

/** A conversation that is deleted and then imported from its archive takes its earlier place. */
export function joinFamily(
  { records }: Store,
  family: string,
  { tag, streams: { tenant, events } }: { tag: string; streams: ConversationStreams },
): Promise<void> {
  const member: z.infer<typeof memberSchema> = { streamId: events.id, streamName: events.name };
  return records.put(kindOf(tenant, family), tag, member);
}

/**
 * Empty for a conversation that was never forked. A member may have been deleted. If its fork failed, its streams
 * are empty, or have since gone to another conversation.
 */
export async function membersOf(
  store: Store,
  tenant: string,
  family: string,
): Promise<ConversationStreams[]> {
  const members: ConversationStreams[] = [];
  for (const { value } of await store.records.list(kindOf(tenant, family))) {
    const streams = await streamsOf(store, value);
    if (streams) members.push(streams);
  }
  return members.sort((a, b) => a.events.id - b.events.id);
}

export async function memberTagged(
  store: Store,
  { tenant, family, tag }: { tenant: string; family: string; tag: string },
): Promise<ConversationStreams | undefined> {
  const value = await store.records.get(kindOf(tenant, family), tag);
  return value === undefined ? undefined : streamsOf(store, value);
}

async function streamsOf({ directory }: Store, value: unknown): Promise<ConversationStreams | undefined> {
  const { streamId, streamName } = memberSchema.parse(value);
  const streams = await directory.ofStream(streamId);
  // A copy of a store that was being written may lack the stream, and give its id to another.
  return streams?.events.name === streamName ? streams : undefined;
}
