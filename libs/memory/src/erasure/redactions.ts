import { Injectable } from '@nestjs/common';
import { ignoreNotFound, TurnlogError } from '#contracts';
import { erase, type Erasure, familyOf, SharedPart } from '#conversation';
import { giveWay } from '#pacing';
import { membersOf } from '../catalog/families.js';
import { completeDeletion, Conversations, deletionOf, Ports } from '../core/index.js';
import type { Caller, Committed, Conversation } from '../core/index.js';
import { type Decision, prepare, type Target } from './decisions.js';
import { completeAllErasures, Eraser } from './eraser.js';
import { QuoteIndexes } from './quote-index.js';

/** A round finds the forks that were made from a conversation before the round before had redacted it. */
const maxRounds = 100;

/** One call's redaction, which may reach several conversations. */
export interface Redaction {
  readonly caller: Caller;
  readonly target: Target;
  /** Those that erased anything, in order. */
  readonly commits: Committed[];
}

/** Carries a redaction out in a conversation, and in the others of its family. Each step can be repeated. */
@Injectable()
export class Redactions {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly eraser: Eraser,
    private readonly quotes: QuoteIndexes,
  ) {}

  /** `precondition` runs under the lock, and refuses by throwing. Answers the reason as it was stored, if it was. */
  async inConversation(
    redaction: Redaction,
    conversation: Conversation,
    { shared, precondition }: { shared?: SharedPart; precondition?: () => void } = {},
  ): Promise<string | undefined> {
    const decide = await prepare(this.quotes, conversation, redaction.target, shared);
    const commitsBefore = redaction.commits.length;
    let erasure: Erasure | undefined;
    await this.commit(redaction, conversation, async () => {
      precondition?.();
      erasure = await decide();
      return erasure;
    });
    return redaction.commits.length > commitsBefore ? erasure?.reason : undefined;
  }

  /** `redacted` are of one family, and have been redacted. This reaches what the rest of it shares with them. */
  async inRelatives(
    redaction: Redaction,
    redacted: readonly [Conversation, ...Conversation[]],
    onRedacted?: (relative: Conversation, shared: SharedPart) => void,
  ): Promise<void> {
    const states = redacted.map(({ state }) => state);
    for await (const relative of this.relativesOf(redaction.caller, redacted)) {
      const shared = new SharedPart(relative.state, states);
      // It may be deleted meanwhile.
      await this.inConversation(redaction, relative, { shared })
        .then(() => onRedacted?.(relative, shared))
        .catch(ignoreNotFound);
    }
  }

  /**
   * The rest of the family, for a caller that has erased in `known`, and erases in each before it asks for the next.
   * It completes the deletion of any member that is deleted by then.
   *
   * A member may be forked before its turn comes, so the family is listed again, until each new member is a fork of
   * one that was dealt with before the list that still lacked it. Such a fork has read a source without the text.
   */
  async *relativesOf(
    caller: Pick<Caller, 'tenant' | 'actor'>,
    known: readonly [Conversation, ...Conversation[]],
  ): AsyncGenerator<Conversation> {
    const { store } = this.ports;
    const family = familyOf(known[0].state);
    const seen = new Set(known.map(({ streams }) => streams.events.id));
    const roundsByTag = new Map<string | undefined, number>(known.map(({ state }) => [state.head.tag, -1]));
    for (let round = 0; round < maxRounds; round++) {
      let listsAgain = false;
      for (const streams of await membersOf(store, caller.tenant, family)) {
        if (seen.has(streams.events.id)) continue;
        seen.add(streams.events.id);
        await giveWay();
        listsAgain ||= round === 0;
        // A family may have many of these, and only a later round needs to know whose forks they were.
        if (round === 0 && (await deletionOf(store, streams)) === 'complete') continue;
        const member = await this.conversations.at(streams);
        await this.cancelIfEmpty(member, caller.actor);
        const { tag, fork } = member.state.head;
        if (member.exists && familyOf(member.state) === family) yield member;
        if (member.state.head.deleted) await completeDeletion(store, streams);
        roundsByTag.set(tag, round);
        if (fork) listsAgain ||= (roundsByTag.get(fork.ancestors.at(-1)?.tag) ?? round) >= round - 1;
      }
      if (!listsAgain) return;
    }
    throw new TurnlogError('store_unavailable', 'New forks keep being made. Try again shortly.');
  }

  async commit({ caller, commits }: Redaction, conversation: Conversation, decide: Decision): Promise<void> {
    const { state } = conversation;
    let followsErasure = false;
    const events = await this.eraser.commit(conversation, caller.actor, async () => {
      followsErasure = !state.erasures.isEmpty || !state.inputErasures.isEmpty;
      return erase(state, await decide());
    });
    if (events.length > 0) commits.push({ conversation, events });
    // An earlier erasure may have taken some of the same text, and crashed before its keys went.
    if (followsErasure) await completeAllErasures(conversation);
  }

  /** A fork that is still being made may have read the text. Deleting its empty stream makes it begin again. */
  private async cancelIfEmpty(member: Conversation, actor: string): Promise<void> {
    if (member.state.head.revision > 0) return;
    await this.eraser
      .commit(member, actor, () => (member.exists ? [] : [{ type: 'ConversationDeleted', data: {} }]))
      .catch(ignoreNotFound);
  }
}
