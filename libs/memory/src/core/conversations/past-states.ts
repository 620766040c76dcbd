import { Injectable } from '@nestjs/common';
import { invalidField } from '#contracts';
import { type ConversationState, estimatedBytes } from '#conversation';
import type { BoundedCache } from '../caches/bounded-cache.js';
import { Caches } from '../caches/caches.js';
import { decodeEvent } from '../log/event-codec.js';
import { foldLog, revisionAt } from '../log/read-stream.js';
import type { Conversation } from './conversation.js';

export interface Moment {
  readonly atRevision?: number;
  readonly at?: number;
}

/** A conversation as it was. Its text is still read through the present, so an erasure reaches every revision. */
@Injectable()
export class PastStates {
  /** An auditor reads one moment page after page, and each page would fold the whole log again. */
  private readonly recent: BoundedCache<string, { state: Promise<ConversationState>; bytes: number }>;

  constructor(caches: Caches) {
    this.recent = caches.withoutText({ share: 1 / 16, bytesOf: ({ bytes }) => bytes, ttl: 60_000 });
  }

  async of(conversation: Conversation, moment: Moment): Promise<ConversationState> {
    const revision = await this.revisionOf(conversation, moment);
    if (revision === undefined) return conversation.state;
    const name = `${conversation.streams.events.id}/${revision}`;
    const cached = this.recent.get(name);
    const state = cached?.state ?? foldLog(conversation.store.log, conversation.streams.events, revision);
    // The present state's size stands in for that of the past one, until the fold is done.
    if (!cached) this.recent.set(name, { state, bytes: estimatedBytes(conversation.state) });
    try {
      this.recent.set(name, { state, bytes: estimatedBytes(await state) });
      return await state;
    } catch (error) {
      this.recent.delete(name);
      throw error;
    }
  }

  private async revisionOf(
    { store, state, streams }: Conversation,
    { atRevision, at }: Moment,
  ): Promise<number | undefined> {
    if (at !== undefined && atRevision !== undefined)
      throw invalidField('at', 'give either at or atRevision.');
    if (atRevision !== undefined && atRevision > state.head.revision) {
      throw invalidField('atRevision', `the conversation is only at revision ${state.head.revision}.`);
    }
    if (at === undefined) return atRevision;
    return revisionAt(store.log, { stream: streams.events, decode: decodeEvent }, at);
  }
}
