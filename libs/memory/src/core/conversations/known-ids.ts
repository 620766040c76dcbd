import type { LRUCache } from 'lru-cache';
import type { ConversationStreams } from '#store';
import type { Caches } from '../caches/caches.js';

const overheadBytes = 256;

function nameOf(tenant: string, conversationId: string): string {
  return JSON.stringify([tenant, conversationId]);
}

/** Caches the directory's answers. An id is often an e-mail address, so an erasure drops it as it does text. */
export class KnownIds {
  private readonly streamIds = new Map<string, number>();
  private readonly entries: LRUCache<number, { name: string; streams: ConversationStreams }>;

  constructor(caches: Caches) {
    this.entries = caches.withText({
      share: 1 / 16,
      bytesOf: ({ name }) => overheadBytes + name.length,
      dispose: ({ name }) => this.streamIds.delete(name),
    });
  }

  get(tenant: string, conversationId: string): ConversationStreams | undefined {
    const streamId = this.streamIds.get(nameOf(tenant, conversationId));
    return streamId === undefined ? undefined : this.entries.get(streamId)?.streams;
  }

  set(conversationId: string, streams: ConversationStreams): void {
    const name = nameOf(streams.tenant, conversationId);
    this.entries.set(streams.events.id, { name, streams });
    this.streamIds.set(name, streams.events.id);
  }

  delete({ events }: ConversationStreams): void {
    this.entries.delete(events.id);
  }
}
