import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { estimatedBytes } from '#conversation';
import type { ConversationStreams, Stream } from '#store';
import { completeDeletion } from '../erasure/destroy-keys.js';
import { Ports } from '../ports.js';
import { ContentCache } from './content.js';
import { Conversation, conversationNotFound } from './conversation.js';

const maxKnownIds = 20_000;
/** A state is put back with its new size once that is off by this share. */
const sizeTolerance = 0.1;

/** A call that names a conversation. */
export interface Addressed {
  readonly caller: { readonly tenant: string; readonly actor: string };
  readonly request: { readonly conversationId: string };
}

/** Finds conversations, keeps the busy ones in memory, and hands none out before it is up to date. */
@Injectable()
export class Conversations {
  private readonly contents: ContentCache;
  private readonly loaded: LRUCache<number, { conversation: Conversation; bytes: number }>;
  private readonly loading = new Map<number, Promise<Conversation>>();
  /** An id leaves the directory only after its stream logs the deletion, so a stale entry shows itself. */
  private readonly known = new LRUCache<string, ConversationStreams>({
    max: maxKnownIds,
    dispose: ({ events }) => this.names.delete(events.id),
  });
  /** By stream: its key in `known`. */
  private readonly names = new Map<number, string>();

  constructor(private readonly ports: Ports) {
    const maxSize = Math.ceil(ports.cacheBytes / 2);
    this.contents = new ContentCache(ports.textCacheBytes);
    this.loaded = new LRUCache({
      maxSize,
      // One huge conversation must still fit, or each of its requests would load it again.
      sizeCalculation: ({ bytes }) => Math.min(bytes, Math.ceil(maxSize / 2)),
    });
    this.erasures.on('erased', (stream) => this.forgetId(stream));
  }

  get erasures(): ContentCache['erasures'] {
    return this.contents.erasures;
  }

  async get(call: Addressed): Promise<Conversation> {
    const conversation = await this.find(call);
    if (!conversation?.exists) throw conversationNotFound();
    return conversation;
  }

  /** The conversation, or an empty stream for its first write. */
  async open(call: Addressed): Promise<Conversation> {
    const { directory } = this.ports.store;
    return (
      (await this.find(call)) ??
      this.at(await directory.open(call.caller.tenant, call.request.conversationId))
    );
  }

  /** Also one that is empty or deleted. */
  async at(streams: ConversationStreams): Promise<Conversation> {
    const { id } = streams.events;
    const entry = this.loaded.get(id);
    const conversation = entry?.conversation ?? (await this.load(streams));
    await conversation.catchUp();
    // Reading grows a state too, by unpacking its pages.
    const bytes = estimatedBytes(conversation.state);
    if (!entry || Math.abs(bytes - entry.bytes) > sizeTolerance * bytes)
      this.loaded.set(id, { conversation, bytes });
    return conversation;
  }

  /** A big import would otherwise fill the cache with conversations that nobody has asked for. */
  dropIfUnused({ state, streams }: Conversation): void {
    if (state.head.awaitsUse) this.loaded.delete(streams.events.id);
  }

  private async find({ caller, request }: Addressed): Promise<Conversation | undefined> {
    const name = JSON.stringify([caller.tenant, request.conversationId]);
    const known = this.known.get(name);
    const remembered = known && (await this.at(known));
    if (remembered && !remembered.state.head.deleted) return remembered;
    this.known.delete(name);

    const streams = await this.ports.store.directory.find(caller.tenant, request.conversationId);
    if (!streams) return undefined;
    const conversation = await this.at(streams);
    if (conversation.state.head.deleted) {
      await completeDeletion(this.ports.store, streams);
      return undefined;
    }
    this.known.set(name, streams);
    this.names.set(streams.events.id, name);
    return conversation;
  }

  /** A conversation's id is often an e-mail address, so it must not outlast a deletion. */
  private forgetId({ id }: Stream): void {
    const name = this.names.get(id);
    if (name !== undefined) this.known.delete(name);
  }

  private load(streams: ConversationStreams): Promise<Conversation> {
    const { id } = streams.events;
    const loading =
      this.loading.get(id) ??
      Conversation.load(this.ports.store, this.contents, streams).finally(() => this.loading.delete(id));
    this.loading.set(id, loading);
    return loading;
  }
}
