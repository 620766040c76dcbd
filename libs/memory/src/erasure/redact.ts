import { ignoreNotFound, invalidField, redactionMark, type RequestOf, type ResponseOf } from '#contracts';
import { expectHistoryRevision, redactedTurns } from '#conversation';
import type { ConversationStreams } from '#store';
import { Catalog } from '../catalog/catalog.js';
import { Conversations, HandlesCommand, Ports, userIdOf } from '../core/index.js';
import type { Call, Conversation } from '../core/index.js';
import { changedAnswer } from '../turns/answers.js';
import { countErased } from './count-erased.js';
import { type Decision, type Target, turnsReached } from './decisions.js';
import { idsErasedWith } from './erase-quotes.js';
import { patternOf } from './pattern-of.js';
import { QuoteIndexes } from './quote-index.js';
import { eraseQuotesAmong } from './quotes-elsewhere.js';
import { type Redaction, Redactions } from './redactions.js';
import { unfinished } from './unfinished.js';

const unfinishedForks = {
  left: 'It is erased in this conversation, but its forks or its source may still hold a copy.',
  remedy: 'Repeat the call, without expectedHistoryRevision, to erase those. It will count only them.',
};

const unfinishedQuotes = {
  left: "The turns are erased in this conversation, but the user's other conversations may still quote them.",
  remedy: 'Repeat the call, without expectedHistoryRevision, to mask those quotes. It will count only them.',
};

/** A conversation in which turns were redacted. */
interface Reached {
  readonly conversation: Conversation;
  readonly turns: readonly number[];
}

@HandlesCommand('redact')
export class RedactHandler {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly catalog: Catalog,
    private readonly quotes: QuoteIndexes,
    private readonly redactions: Redactions,
  ) {}

  async execute(call: Call<'redact'>): Promise<ResponseOf<'redact'>> {
    const { request, caller } = call;
    const { turns } = request;
    const redaction: Redaction = { caller, target: targetOf(request), commits: [] };
    const conversation = await this.conversations.get(call);
    const storedReason = await this.redactions.inConversation(redaction, conversation, {
      precondition: () => expectHistoryRevision(conversation.state, request.expectedHistoryRevision),
    });
    const reached: Reached[] = turns ? [{ conversation, turns }] : [];
    await this.redactions
      .inRelatives(forRelatives(redaction, storedReason), [conversation], (relative, shared) => {
        if (turns) reached.push({ conversation: relative, turns: turnsReached(turns, shared) });
      })
      .catch((error: unknown) => Promise.reject(unfinished(error, unfinishedForks)));
    await this.eraseQuotesElsewhere(redaction, reached).catch((error: unknown) =>
      Promise.reject(unfinished(error, unfinishedQuotes)),
    );
    await this.ports.store.keys.purged();
    const events = redaction.commits
      .filter((commit) => commit.conversation.streams.events.id === conversation.streams.events.id)
      .flatMap((commit) => commit.events);
    return {
      ...changedAnswer({ conversation, events }),
      redactedTurns: redactedTurns(events),
      erased: await countErased(redaction.commits),
    };
  }

  /** The memory tools span a user's conversations, so any of them may quote these turns, and so may its forks. */
  private async eraseQuotesElsewhere(redaction: Redaction, reached: readonly Reached[]): Promise<void> {
    const { caller } = redaction;
    const among = new Map<number, ConversationStreams>();
    const userIds = new Set<string>();
    for (const { conversation } of reached) {
      if (reached.length > 1) among.set(conversation.streams.events.id, conversation.streams);
      const userId = await userIdOf(conversation).catch(ignoreNotFound);
      if (userId !== undefined) userIds.add(userId);
    }
    for (const userId of userIds) {
      for await (const streams of this.catalog.streams(caller.tenant, { userId }))
        among.set(streams.events.id, streams);
    }
    const services = {
      quotes: this.quotes,
      conversations: this.conversations,
      commit: (other: Conversation, decide: Decision) => this.redactions.commit(redaction, other, decide),
      relativesOf: (other: Conversation) => this.redactions.relativesOf(caller, [other]),
    };
    const ids = reached.flatMap(({ conversation, turns }) => idsErasedWith(conversation.state, turns));
    await eraseQuotesAmong(services, [...among.values()], ids);
  }
}

/**
 * A fork may have only some of the turns that the reason quotes, so it gets the reason as it was masked here. A repeat
 * that erases nothing here has nothing left to compare the reason with, and passes none of it on.
 */
function forRelatives(redaction: Redaction, storedReason = redactionMark): Redaction {
  const { target } = redaction;
  return 'turns' in target ? { ...redaction, target: { ...target, reason: storedReason } } : redaction;
}

function targetOf({ turns, text, loose, reason }: RequestOf<'redact'>): Target {
  if (text !== undefined && turns === undefined) return { pattern: patternOf(text, loose), reason };
  if (turns === undefined || text !== undefined) throw invalidField('text', 'give either turns or text.');
  if (loose) throw invalidField('loose', 'says how to match a text. Leave it out with turns.');
  return { turns, reason };
}
