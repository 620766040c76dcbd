import type { ConversationStreams, StreamOwner } from '#store';
import type { BoundedCache } from '../caches/bounded-cache.js';
import type { Caches } from '../caches/caches.js';

const overheadBytes = 256;

/** What a caller calls a conversation, a user's log or a sweep. */
export interface StreamName {
  readonly tenant: string;
  readonly id: string;
  readonly owner: StreamOwner;
}

function keyOf({ tenant, id, owner }: StreamName): string {
  return JSON.stringify([tenant, id, owner]);
}

/** Caches the directory's answers. An id is often an e-mail address, so an erasure drops it as it does text. */
export class KnownIds {
  private readonly streamIds = new Map<string, number>();
  private readonly entries: BoundedCache<number, { name: string; streams: ConversationStreams }>;

  constructor(caches: Caches) {
    this.entries = caches.withText({
      share: 1 / 16,
      bytesOf: ({ name }) => overheadBytes + name.length,
      dispose: ({ name }) => this.streamIds.delete(name),
    });
  }

  get(name: StreamName): ConversationStreams | undefined {
    const streamId = this.streamIds.get(keyOf(name));
    return streamId === undefined ? undefined : this.entries.get(streamId)?.streams;
  }

  set(streamName: StreamName, streams: ConversationStreams): void {
    const name = keyOf(streamName);
    this.entries.set(streams.events.id, { name, streams });
    this.streamIds.set(name, streams.events.id);
  }

  delete({ events }: ConversationStreams): void {
    this.entries.delete(events.id);
  }
}
