import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { invalidField } from '#contracts';
import { type ConversationState, evolve, initialState } from '#conversation';
import { decodeEvent } from '../log/event-codec.js';
import { pagesOf, revisionAt } from '../log/read-stream.js';
import { Ports } from '../ports.js';
import type { Conversation } from './conversation.js';

export interface Moment {
  readonly atRevision?: number;
  readonly at?: number;
}

/** A conversation as it was. Its text is still read through the present, so an erasure reaches every revision. */
@Injectable()
export class PastStates {
  /** An auditor asks for the turns, summaries and pins of one moment, page after page. */
  private readonly recent = new LRUCache<string, Promise<ConversationState>>({ max: 2, ttl: 60_000 });

  constructor(private readonly ports: Ports) {}

  async of(conversation: Conversation, moment: Moment): Promise<ConversationState> {
    const revision = await this.revisionOf(conversation, moment);
    if (revision === undefined) return conversation.state;
    const name = `${conversation.streams.events.id}/${revision}`;
    const state = this.recent.get(name) ?? this.fold(conversation, revision);
    this.recent.set(name, state);
    return state.catch((error: unknown) => {
      this.recent.delete(name);
      throw error;
    });
  }

  private async revisionOf(
    { state, streams }: Conversation,
    { atRevision, at }: Moment,
  ): Promise<number | undefined> {
    if (at !== undefined && atRevision !== undefined)
      throw invalidField('at', 'give either at or atRevision.');
    if (atRevision !== undefined && atRevision > state.head.revision) {
      throw invalidField('atRevision', `the conversation is only at revision ${state.head.revision}.`);
    }
    if (at === undefined) return atRevision;
    return revisionAt(this.ports.store.log, { stream: streams.events, decode: decodeEvent }, at);
  }

  private async fold({ streams }: Conversation, revision: number): Promise<ConversationState> {
    const state = initialState();
    for await (const page of pagesOf(this.ports.store.log, streams.events, { to: revision })) {
      for (const stored of page) evolve(state, decodeEvent(stored));
    }
    return state;
  }
}
