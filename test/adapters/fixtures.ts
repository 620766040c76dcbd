import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, beforeEach } from 'vitest';
import { z } from 'zod';
import type { ConversationHandle } from '#client';
import { exchanges, useTurnlog } from '../client/fixtures.js';
import { ChatModel } from './chat-model.js';

export const rule = 'Production needs approval.';
export const weatherCall = { id: 'call_1', name: 'weather', args: { city: 'Oslo' } };
/** As the Agents SDK defines a tool. */
export const weather = {
  name: 'weather',
  description: 'The weather.',
  parameters: z.object({ city: z.string() }),
  execute: () => 'Rain in Oslo.',
};
export const toolTurn = [
  'user: Weather?',
  'assistant: weather({"city":"Oslo"})',
  'tool: Rain in Oslo.',
  'assistant: It rains.',
];
/** A 1 by 1 PNG. */
export const pixel =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

/** A real server and a scripted model for the file, and a new conversation for each test. */
export function useAdapterWorld(...serverOptions: Parameters<typeof useTurnlog>) {
  const server = useTurnlog(...serverOptions);
  const world = {
    model: undefined as unknown as ChatModel,
    chat: undefined as unknown as ConversationHandle,
    get options() {
      return { turnlog: server.turnlog, conversationId: world.chat.conversationId, budget: 2000 };
    },
    stored: () => storedIn(world.chat),
    /** Each stored message in a few words, as any other client would read it. */
    transcript: async () =>
      (await storedIn(world.chat)).map(({ message, finish }) => {
        const mark = finish && finish !== 'complete' ? ` (${finish})` : '';
        return lineOf(message) + mark;
      }),
    /** The last request to the model, in the same words. */
    sent: (): string[] => world.model.requests.at(-1)?.messages.map(lineOf),
  };
  beforeAll(async () => void (world.model = await ChatModel.start()));
  beforeEach(() => void (world.chat = server.turnlog.conversation(randomUUID())));
  afterAll(() => world.model.close());
  return world;
}

async function storedIn(chat: ConversationHandle) {
  return (await chat.listTurns({ format: 'openai' })).turns.flatMap((turn) => turn.messages);
}

function lineOf({ role, content, tool_calls: calls = [] }: Record<string, any>): string {
  const parts: any[] = Array.isArray(content) ? content : [{ text: content ?? '' }];
  const said = parts.map((part) => part.text ?? `[${part.type}]`).join('');
  return `${role}: ${said}${calls.map((call: any) => `${call.function.name}(${call.function.arguments})`).join('')}`;
}

/** Far more than fits the budget, with a rule at the start. */
export async function fillWithLongHistory(chat: ConversationHandle): Promise<void> {
  const messages = [{ role: 'user', content: `Deploy to staging. ${rule}` }, ...exchanges(150)];
  await chat.appendMessages({ messages });
  await chat.compact({ wait: true });
}
