import { randomUUID } from 'node:crypto';
import type { ConversationHandle, Turnlog } from '#client';
import { collect } from '#contracts';
import { assistant, user } from '../e2e/fixtures.js';

export const allergy = 'I am allergic to peanuts.';
export const reason = 'The user asked.';

/** A user whom no other test has. `server` is read at each call, so it may restart. */
export function newUser(server: () => { client: Turnlog }, userId = `user-${randomUUID()}`) {
  const start = async (messages: readonly object[], settings: object = {}) => {
    const conversationId = `chat-${randomUUID()}`;
    const chat = new Proxy({} as ConversationHandle, {
      get: (_, name: keyof ConversationHandle) => server().client.conversation(conversationId)[name],
    });
    await chat.putConversation({ userId, settings: { userMemory: true, ...settings } });
    await chat.appendMessages({ messages: [...messages] });
    return chat;
  };
  const memories = (request: object = {}) =>
    collect(server().client.all('listMemories', { userId, ...request }));
  return {
    userId,
    start,
    memories,
    /** A conversation of one turn. */
    says: (text: string, settings?: object) => start([user(text), assistant('Noted.')], settings),
    opens: (text = 'What should I cook tonight?', settings?: object) => start([user(text)], settings),
    texts: async (request?: object) => (await memories(request)).map(({ text }) => text),
    asserts: (text: string, fields: object = {}) => server().client.addMemory({ userId, text, ...fields }),
    forgets: (memoryId: string) => server().client.forgetMemory({ userId, memoryId }),
  };
}

export async function promptOf(chat: ConversationHandle, request: object = {}) {
  const prompt = await chat.buildContext({ budget: 2000, ...request });
  const contents = prompt.messages.map((message) => String((message as { content: unknown }).content));
  const text = contents.join('\n');
  return { ...prompt, text, block: contents.find((content) => content.startsWith('[Memory:')) ?? '' };
}

export async function textOf(chat: ConversationHandle, request: object = {}) {
  return (await promptOf(chat, request)).text;
}
