import { Injectable } from '@nestjs/common';
import { ignoreNotFound, TurnlogError } from '#contracts';
import { erase, type Erasure, familyOf, SharedPart } from '#conversation';
import { giveWay } from '#pacing';
import type { ConversationStreams } from '#store';
import { membersOf } from '../catalog/families.js';
import { completeDeletion, Conversations, Ports } from '../core/index.js';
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
   * The rest of the family, for a caller that erases in each before it asks for the next. It completes the deletion
   * of any member that is deleted by then. It ends once a fresh list has no new member: a fork that joins after that
   * reads a source that has been redacted.
   */
  async *relativesOf(
    caller: Pick<Caller, 'tenant' | 'actor'>,
    known: readonly [Conversation, ...Conversation[]],
  ): AsyncGenerator<Conversation> {
    const family = familyOf(known[0].state);
    const seen = new Set(known.map(({ streams }) => streams.events.id));
    for (let round = 0; round < maxRounds; round++) {
      let hasNew = false;
      for (const streams of await membersOf(this.ports.store, caller.tenant, family)) {
        if (seen.has(streams.events.id)) continue;
        seen.add(streams.events.id);
        await giveWay();
        const { member, wasMade } = await this.settle(caller, streams);
        // One that is deleted by now may have been forked since the list was read.
        hasNew ||= wasMade;
        if (member?.exists && familyOf(member.state) === family) yield member;
        if (member?.state.head.deleted) await completeDeletion(this.ports.store, streams);
      }
      if (!hasNew) return;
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

  /**
   * Loads a member, unless its deletion is complete. A fork that is still being made may have read the text. Deleting
   * its empty stream makes it begin again, and that deletion is then the stream's only event.
   */
  private async settle(
    { actor }: Pick<Caller, 'actor'>,
    streams: ConversationStreams,
  ): Promise<{ member?: Conversation; wasMade: boolean }> {
    const { log, directory } = this.ports.store;
    const last = await log.readLast(streams.events);
    // Unlinking is the last step of a deletion.
    if (last?.type === 'ConversationDeleted' && !(await directory.isLinked(streams)))
      return { wasMade: last.revision > 1 };
    const member = await this.conversations.at(streams);
    const { head } = member.state;
    if (head.revision === 0)
      await this.eraser
        .commit(member, actor, () => (member.exists ? [] : [{ type: 'ConversationDeleted', data: {} }]))
        .catch(ignoreNotFound);
    return { member, wasMade: member.exists || head.revision > 1 };
  }
}
