import { Injectable } from '@nestjs/common';
import { estimatedBytes } from '#conversation';
import { type ConversationStreams, eventsIdOf, type Store } from '#store';
import type { BoundedCache } from '../caches/bounded-cache.js';
import { Caches } from '../caches/caches.js';
import { conversationNotFound } from '../log/errors.js';
import { pagesOf } from '../log/read-stream.js';
import { Ports } from '../ports/ports.js';
import { Conversation } from './conversation.js';
import { KnownIds, type StreamName } from './known-ids.js';
import { loadSnapshot } from './snapshots.js';

/** A cached state is weighed again once its size is off by this share. */
const sizeTolerance = 0.1;

/** A call that names a conversation. */
export interface Addressed {
  readonly caller: { readonly tenant: string; readonly actor: string };
  readonly request: { readonly conversationId: string };
}

function nameOf({ caller, request }: Addressed): StreamName {
  return { tenant: caller.tenant, id: request.conversationId, owner: 'conversation' };
}

/** Finds conversations, keeps the busy ones in memory, and hands none out before it is up to date. */
@Injectable()
export class Conversations {
  private readonly loaded: BoundedCache<number, { conversation: Conversation; bytes: number }>;
  private readonly loading = new Map<number, Promise<Conversation>>();
  private readonly knownIds: KnownIds;

  constructor(
    private readonly ports: Ports,
    private readonly caches: Caches,
  ) {
    this.loaded = caches.withoutText({ share: 1 / 2, bytesOf: ({ bytes }) => bytes });
    this.knownIds = new KnownIds(caches);
  }

  async get(call: Addressed): Promise<Conversation> {
    const conversation = await this.find(nameOf(call));
    if (!conversation?.exists) throw conversationNotFound();
    return conversation;
  }

  /** The conversation, or an empty stream for its first write. */
  open(call: Addressed): Promise<Conversation> {
    return this.openLog(nameOf(call));
  }

  /** The log of a user's asserted and forgotten memories, if there have been any. */
  findUserLog(tenant: string, userId: string): Promise<Conversation | undefined> {
    return this.findLog({ tenant, id: userId, owner: 'user' });
  }

  /** A user's log or a sweep's, if it has begun. */
  async findLog(name: StreamName): Promise<Conversation | undefined> {
    const log = await this.find(name);
    return log?.exists ? log : undefined;
  }

  /** The stream of that name, or an empty one for its first write. */
  async openLog(name: StreamName): Promise<Conversation> {
    const { directory } = this.ports.store;
    return (await this.find(name)) ?? this.at(await directory.open(name.tenant, name.id, name.owner));
  }

  /**
   * Like `at`, for work that goes through many conversations: one that is not cached stays out of the cache, where it
   * would evict those in use. Undefined for an id that the directory never gave out.
   */
  async byStreamId(streamId: number): Promise<Conversation | undefined> {
    const cached = this.cachedStreams(streamId);
    if (cached) return this.at(cached);
    const streams = await this.ports.store.directory.ofStream(streamId);
    const conversation = streams && (await this.loadOnce(streams));
    await conversation?.catchUp();
    return conversation;
  }

  /** The conversation of these streams, even if it is empty or deleted. */
  async at(streams: ConversationStreams): Promise<Conversation> {
    const { id } = streams.events;
    const entry = this.loaded.get(id);
    const conversation = entry?.conversation ?? (await this.loadOnce(streams));
    await conversation.catchUp();
    // Reading grows a state too, by unpacking its pages.
    const bytes = estimatedBytes(conversation.state);
    if (!entry || Math.abs(bytes - entry.bytes) > sizeTolerance * bytes)
      this.loaded.set(id, { conversation, bytes });
    return conversation;
  }

  /** The streams of a cached conversation, by the id of either. */
  cachedStreams(streamId: number): ConversationStreams | undefined {
    return this.loaded.peek(eventsIdOf(streamId))?.conversation.streams;
  }

  /** A big import would otherwise fill the cache with conversations that nobody has asked for. */
  dropIfUnused({ state, streams }: Conversation): void {
    if (state.head.awaitsUse) this.loaded.delete(streams.events.id);
  }

  private async find(name: StreamName): Promise<Conversation | undefined> {
    const known = this.knownIds.get(name);
    if (known) {
      // An id leaves the directory only after its stream logs the deletion, so a stale entry shows itself.
      const remembered = await this.at(known);
      if (!remembered.state.head.deleted) return remembered;
      this.knownIds.delete(known);
    }

    const streams = await this.ports.store.directory.find(name.tenant, name.id, name.owner);
    if (!streams) return undefined;
    const conversation = await this.at(streams);
    if (conversation.state.head.deleted) {
      await completeDeletion(this.ports.store, streams);
      return undefined;
    }
    this.knownIds.set(name, streams);
    return conversation;
  }

  /** Requests that find the same conversation missing share one load. */
  private loadOnce(streams: ConversationStreams): Promise<Conversation> {
    const { id } = streams.events;
    const loading = this.loading.get(id) ?? this.load(streams).finally(() => this.loading.delete(id));
    this.loading.set(id, loading);
    return loading;
  }

  private async load(streams: ConversationStreams): Promise<Conversation> {
    const { store } = this.ports;
    const snapshot = await loadSnapshot(store, streams.events);
    const conversation = new Conversation(store, this.caches, streams, snapshot);
    const from = conversation.state.head.revision + 1;
    for await (const page of pagesOf(store.log, streams.events, { from })) conversation.apply(page);
    return conversation;
  }
}

/** How far a conversation's deletion has come, without loading it. Unlinking is the last step. */
export async function deletionOf(
  { log, directory }: Store,
  streams: ConversationStreams,
): Promise<'none' | 'logged' | 'complete'> {
  if ((await log.readLast(streams.events))?.type !== 'ConversationDeleted') return 'none';
  return (await directory.isLinked(streams)) ? 'logged' : 'complete';
}

/** Follows a logged deletion. It can be repeated, and is by whoever finds that a crash cut it short. */
export async function completeDeletion(store: Store, streams: ConversationStreams): Promise<void> {
  await store.keys.destroy(streams.events, 'all', { wait: false });
  await store.keys.destroy(streams.receipts, 'all', { wait: false });
  await store.snapshots.drop(streams.events);
  await store.directory.unlink(streams);
}
