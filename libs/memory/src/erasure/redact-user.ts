import { ignoreNotFound, type ResponseOf } from '#contracts';
import { addTo, familyOf, redactedTurns } from '#conversation';
import { giveWay } from '#pacing';
import type { ConversationStreams } from '#store';
import { Catalog } from '../catalog/catalog.js';
import { conversationIdOf, Conversations, HandlesCommand, Ports } from '../core/index.js';
import type { Call, Committed, Conversation } from '../core/index.js';
import { changedAnswer } from '../turns/answers.js';
import { countErased } from './count-erased.js';
import { eraseOrCompleteDeletion } from './eraser.js';
import { patternOf } from './pattern-of.js';
import { type Redaction, Redactions } from './redactions.js';
import { unfinished } from './unfinished.js';

type Answer = ResponseOf<'redactUser'>;

const unfinishedUser = {
  left: "Some of the user's conversations and memories may still hold the text.",
  remedy: 'Repeat the call to erase it there. It will count only those.',
};

@HandlesCommand('redactUser', {
  withoutStoredText: ({ conversations, erased }) => ({
    conversations: conversations.map((redacted) => ({ ...redacted, conversationId: '' })),
    erased,
  }),
})
export class RedactUserHandler {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly catalog: Catalog,
    private readonly redactions: Redactions,
  ) {}

  async execute({ caller, request }: Call<'redactUser'>): Promise<Answer> {
    const { userId, text, loose, reason } = request;
    const redaction: Redaction = { caller, target: { pattern: patternOf(text, loose), reason }, commits: [] };
    try {
      await this.inMemories(redaction, userId);
      await this.inConversations(redaction, userId);
    } catch (error) {
      throw unfinished(error, unfinishedUser);
    }
    await this.ports.store.keys.purged();
    return { conversations: await viewsOf(redaction.commits), erased: await countErased(redaction.commits) };
  }

  private async inMemories(redaction: Redaction, userId: string): Promise<void> {
    const log = await this.conversations.findUserLog(redaction.caller.tenant, userId);
    if (log) await this.redact(redaction, log);
  }

  /** A fork that has gone to another user, or to none, loses the text only in what it shares with this user's. */
  private async inConversations(redaction: Redaction, userId: string): Promise<void> {
    const families = new Map<string, ConversationStreams[]>();
    for await (const streams of this.catalog.streams(redaction.caller.tenant, { userId })) {
      const conversation = await this.conversations.at(streams);
      await this.redact(redaction, conversation);
      addTo(families, familyOf(conversation.state), streams);
      await giveWay();
    }
    for (const members of families.values()) {
      const [first, ...rest] = await Promise.all(members.map((streams) => this.conversations.at(streams)));
      await this.redactions.inRelatives(redaction, [first!, ...rest]);
    }
  }

  private async redact(redaction: Redaction, conversation: Conversation): Promise<void> {
    await eraseOrCompleteDeletion(conversation, () =>
      this.redactions.inConversation(redaction, conversation),
    );
  }
}

async function viewsOf(commits: readonly Committed[]): Promise<Answer['conversations']> {
  const views: Answer['conversations'] = [];
  for (const { conversation, events } of commits) {
    if (conversation.state.head.isUserLog) continue;
    const conversationId = await conversationIdOf(conversation).catch(ignoreNotFound);
    if (conversationId === undefined) continue;
    const { invalidated } = changedAnswer({ conversation, events });
    views.push({ conversationId, redactedTurns: redactedTurns(events), invalidated });
  }
  return views;
}
