import { JsonText, type ResponseOf, timeIfAny, timeOf } from '#contracts';
import { conversationIdOf, type ReadableConversation, settingsOf, userIdOf } from '../core/index.js';
import { failureViews } from '../summaries/summary-view.js';
import { forkedFromView } from './forked-from.js';
import { titleOf } from './title.js';

export type ConversationView = ResponseOf<'getConversation'>;

export async function conversationView(conversation: ReadableConversation): Promise<ConversationView> {
  const settings = await settingsOf(conversation);
  const { head, transcript } = conversation.state;
  const { revision, historyRevision, latestTurn, createdAt, updatedAt, lastMessageAt } = head;
  const metadata = (await conversation.contents.readOne(head.metadataRevision))?.json ?? 'null';
  return {
    conversationId: await conversationIdOf(conversation),
    revision,
    historyRevision,
    erasedRevision: head.erasedRevision,
    redactedRevision: head.redactedRevision,
    lastTurn: latestTurn,
    tokens: transcript.tokensThrough(latestTurn),
    userId: await userIdOf(conversation),
    title: await titleOf(conversation, metadata),
    metadata: metadata === 'null' ? undefined : new JsonText(metadata),
    instructions: await instructionsOf(conversation),
    settings,
    failures: await failureViews(conversation, settings),
    forkedFrom: await forkedFromView(conversation),
    createdAt: timeOf(createdAt),
    updatedAt: timeOf(updatedAt),
    lastMessageAt: timeIfAny(lastMessageAt),
  };
}

async function instructionsOf(conversation: ReadableConversation): Promise<string | undefined> {
  const revisions = conversation.state.transcript.instructions.map((entry) => entry.revision);
  const contents = await conversation.contents.read(revisions);
  const passages = revisions.flatMap((revision) => contents.get(revision)?.asMessage.message.passages ?? []);
  return passages.length > 0 ? passages.map(({ text }) => text).join('\n\n') : undefined;
}
