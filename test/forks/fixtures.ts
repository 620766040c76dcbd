import type { ConversationHandle } from '#client';
import { collect } from '#contracts';
import { assistant, chatter, type Suite, user } from '../e2e/fixtures.js';

export const secret = 'ZEBRA-4417-QUILL';
export const reason = 'It is private.';

type Point = { toTurn?: number; toMessageId?: string };

export async function forkOf(suite: Pick<Suite, 'chat'>, source: ConversationHandle, point: Point = {}) {
  const fork = suite.chat();
  await source.forkConversation({ forkId: fork.conversationId, ...point });
  return fork;
}

/** Turn 2 holds the secret. Leaves take 4 turns, and roll-ups 2 summaries. */
export async function withSecret(
  chat: ConversationHandle,
  { turns = 10, userId }: { turns?: number; userId?: string } = {},
) {
  await chat.putConversation({ userId, settings: { leafTurns: 4, rollUpInputs: 2, keepTurns: 2 } });
  const told = [user(`Never share my locker code ${secret} with anyone.`), assistant('I will not.')];
  await chat.appendMessages({ messages: [...chatter(1), ...told, ...chatter(turns - 2, 3)] });
  await chat.compact({ wait: true });
  return chat;
}

/** Whether any event of the conversation, past or present, still reads with the text. */
export async function holds(chat: ConversationHandle, text = secret) {
  return JSON.stringify(await collect(chat.all('listEvents'))).includes(text);
}

export function holding(chats: readonly ConversationHandle[], text = secret) {
  return Promise.all(chats.map((chat) => holds(chat, text)));
}

/** The next prompt, without the ids of its summaries and the tags of its messages' ids. */
export async function nextPrompt(chat: ConversationHandle, request: object = {}) {
  const { messages, tokens } = await chat.buildContext({ budget: 900, record: false, ...request });
  return { text: JSON.stringify(messages).replaceAll(/(?<=msg_)\d{12}|(?<=sum_)\d{12}_\d+/g, ''), tokens };
}

export async function messageIdsOf(chat: ConversationHandle, turn: number) {
  const turns = await collect(chat.all('listTurns'));
  return turns.find((own) => own.turn === turn)!.messages.map(({ messageId }) => messageId);
}
