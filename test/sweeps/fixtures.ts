import type { ConversationHandle, Turnlog } from '#client';
import { collect } from '#contracts';
import { chatter } from '../e2e/fixtures.js';

export const refund = 'The customer is approved for a full refund.';
export const reason = 'A bad release.';

/** Twenty turns, of which a client's summary covers the first twelve. Prompts of 500 tokens need it. */
export async function withSummary(chat: ConversationHandle, summarizerVersion: string, text = refund) {
  await chat.putConversation({ settings: { autoSummarize: false, keepTurns: 2 } });
  const { historyRevision: sourceHistoryRevision } = await chat.appendMessages({ messages: chatter(20) });
  return chat.publishSummary({ firstTurn: 1, lastTurn: 12, sourceHistoryRevision, text, summarizerVersion });
}

/** `bad-0` and so on hold the version `bad`. Each is followed by a conversation that holds the version `good`. */
export async function fleet(client: Turnlog, size: number) {
  const ids = Array.from({ length: size }, (_, index) => `bad-${index}`);
  await Promise.all(
    ids.map(async (id) => {
      await withSummary(client.conversation(id), 'bad');
      await withSummary(client.conversation(`not-${id}`), 'good', 'They talked about maps.');
    }),
  );
  return ids;
}

export const findingsOf = (client: Turnlog, { sweepId }: { sweepId: string }, limit?: number) =>
  collect(client.all('listFindings', { sweepId, limit }));

export const idsIn = (findings: { conversationId?: string }[]) =>
  findings.map(({ conversationId }) => conversationId ?? 'deleted').sort();

export async function promptOf(chat: ConversationHandle, record = false) {
  const { messages, receipt } = await chat.buildContext({ budget: 500, record });
  return { text: JSON.stringify(messages), receiptId: receipt.receiptId };
}

export async function eventsOf(chat: ConversationHandle, type: string) {
  return (await collect(chat.all('listEvents'))).filter((event) => event.type === type);
}
