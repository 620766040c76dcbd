import { randomUUID } from 'node:crypto';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { HumanMessage } from '@langchain/core/messages';
import { RunnableWithMessageHistory } from '@langchain/core/runnables';
import { ChatOpenAI } from '@langchain/openai';
import { Agent, OpenAIProvider, Runner, setTracingDisabled } from '@openai/agents';
import { generateText, type ModelMessage, wrapLanguageModel } from 'ai';
import { type TurnlogMiddleware, turnlogMiddleware } from 'turnlog/ai-sdk';
import { TurnlogChatHistory, type TurnlogChatHistoryOptions } from 'turnlog/langchain';
import { TurnlogSession } from 'turnlog/openai-agents';
import { describe, expect, it } from 'vitest';
import { useAdapterWorld } from './fixtures.js';

setTracingDisabled(true);

const world = useAdapterWorld();
const allergy = 'I am allergic to peanuts.';

type Options = Partial<TurnlogChatHistoryOptions>;

interface Chat {
  ask(question: string): Promise<unknown>;
  fork(request: { forkId: string; toTurn: number }): Promise<Chat>;
}

function aiSdkModel(middleware: TurnlogMiddleware) {
  const model = createOpenAICompatible({ name: 'scripted', baseURL: world.model.baseUrl })('gpt-4o');
  return wrapLanguageModel({ model, middleware });
}

const aiSdk = (middleware: TurnlogMiddleware): Chat => ({
  ask: (prompt) => generateText({ model: aiSdkModel(middleware), prompt }),
  fork: async (request) => aiSdk(await middleware.fork(request)),
});

const langChain = (history: TurnlogChatHistory): Chat => ({
  ask(question) {
    const configuration = { baseURL: world.model.baseUrl };
    const runnable = new ChatOpenAI({ model: 'gpt-4o', apiKey: 'none', maxRetries: 0, configuration });
    const chain = new RunnableWithMessageHistory({ runnable, getMessageHistory: () => history });
    return chain.invoke([new HumanMessage(question)], { configurable: { sessionId: 'unused' } });
  },
  fork: async (request) => langChain(await history.fork(request)),
});

const agents = (session: TurnlogSession): Chat => ({
  ask(question) {
    const provider = { apiKey: 'none', baseURL: world.model.baseUrl, useResponses: false };
    const runner = new Runner({ modelProvider: new OpenAIProvider(provider) });
    return runner.run(new Agent({ name: 'Guide', model: 'gpt-4o' }), question, { session });
  },
  fork: async (request) => agents(await session.fork(request)),
});

const adapters = {
  'AI SDK': (options: Options) => aiSdk(turnlogMiddleware({ ...world.options, ...options })),
  LangChain: (options: Options) => langChain(new TurnlogChatHistory({ ...world.options, ...options })),
  Agents: (options: Options) => agents(new TurnlogSession({ ...world.options, ...options })),
};

/** The options for a user who has told an earlier chat of an allergy. */
async function returningUser(open: (options: Options) => Chat) {
  const options = { userId: randomUUID(), userMemory: true };
  const conversationId = randomUUID();
  world.model.next({ text: 'The Larkspur bistro has safe dishes.' });
  await open({ ...options, conversationId }).ask(allergy);
  await world.options.turnlog.compact({ conversationId, wait: true });
  return options;
}

const firstTurn = ['user: Dinner?', 'assistant: OK.'];

const afterFirstTurn = (question: string): ModelMessage[] => [
  { role: 'user', content: 'Dinner?' },
  { role: 'assistant', content: 'OK.' },
  { role: 'user', content: question },
];

describe.each(Object.entries(adapters))('%s', (_, open) => {
  it('knows the user from the first request, and stores no note as a message', async () => {
    const chat = open({ ...(await returningUser(open)), query: 'bistro with safe dishes' });
    await chat.ask('Dinner?');
    expect(world.sent().join()).toMatch(/peanuts.*Larkspur/s);
    await chat.ask('Dessert?');
    expect(world.sent().join()).toMatch(/peanuts.*Larkspur/s);
    expect(await world.transcript()).toEqual([...firstTurn, 'user: Dessert?', 'assistant: OK.']);
  });

  it("stores a user's message that only looks like a note", async () => {
    const question = '[Memory: 16 GB]\nIs that enough?';
    await open({}).ask(question);
    expect(await world.transcript()).toEqual([`user: ${question}`, 'assistant: OK.']);
  });

  it('keeps a conversation out with false', async () => {
    const options = await returningUser(open);
    await world.chat.putConversation({ settings: { userMemory: true } });
    await open({ ...options, userMemory: false }).ask('Dinner?');
    expect(world.sent()).toEqual(['user: Dinner?']);
  });

  it("needs a user, and does not take over another user's conversation", async () => {
    await expect(open({ userMemory: true }).ask('Hi.')).rejects.toThrow('userId: is required');
    await world.chat.putConversation({ userId: 'owner' });
    await expect(open({ userId: 'other', userMemory: true }).ask('Hi.')).rejects.toThrow('another user');
    expect(await world.chat.getConversation()).toMatchObject({
      userId: 'owner',
      settings: { userMemory: false },
    });
  });

  it('forks in one call', async () => {
    const chat = open({});
    for (const question of ['Dinner?', 'Dessert?']) await chat.ask(question);
    const before = await world.transcript();
    const fork = await chat.fork({ forkId: randomUUID(), toTurn: 1 });
    await fork.ask('Coffee?');
    expect(world.sent()).toEqual([...firstTurn, 'user: Coffee?']);
    expect(await world.transcript()).toEqual(before);
  });
});

it('lines a resent history up while prompts hold memories, also after an edit', async () => {
  const options = { ...world.options, ...(await returningUser(adapters['AI SDK'])), resendsHistory: true };
  const model = aiSdkModel(turnlogMiddleware(options));
  await generateText({ model, prompt: 'Dinner?' });
  const stored = await world.stored();
  for (const question of ['Dessert?', 'Coffee?']) {
    await generateText({ model, messages: afterFirstTurn(question) });
    expect(world.sent()).toEqual([expect.stringContaining(allergy), ...firstTurn, `user: ${question}`]);
  }
  expect(await world.transcript()).toEqual([...firstTurn, 'user: Coffee?', 'assistant: OK.']);
  expect((await world.stored()).slice(0, 2)).toEqual(stored);
});

it('lines a resent history up in a fork', async () => {
  const memory = turnlogMiddleware({ ...world.options, resendsHistory: true });
  await generateText({ model: aiSdkModel(memory), messages: afterFirstTurn('Dessert?') });
  world.chat = world.options.turnlog.conversation(randomUUID());
  const fork = await memory.fork({ forkId: world.chat.conversationId, toTurn: 1 });
  const copied = await world.stored();
  await generateText({ model: aiSdkModel(fork), messages: afterFirstTurn('Coffee?') });
  expect(await world.transcript()).toEqual([...firstTurn, 'user: Coffee?', 'assistant: OK.']);
  expect((await world.stored()).slice(0, 2)).toEqual(copied);
});

describe('an app that writes back the history that it read', () => {
  async function source() {
    const options = {
      ...world.options,
      ...(await returningUser(adapters.Agents)),
      conversationId: randomUUID(),
    };
    await adapters.Agents(options).ask('Dinner?');
    return { ...options, query: 'bistro with safe dishes' };
  }

  it('stores no memory through LangChain', async () => {
    const messages = await new TurnlogChatHistory(await source()).getMessages();
    expect(JSON.stringify(messages)).toMatch(/peanuts.*Larkspur/);
    await new TurnlogChatHistory(world.options).addMessages(messages);
    expect(await world.transcript()).toEqual(firstTurn);
  });

  it('stores no memory through Agents', async () => {
    const items = await new TurnlogSession(await source()).getItems();
    expect(JSON.stringify(items)).toMatch(/peanuts.*Larkspur/);
    await new TurnlogSession(world.options).addItems(items);
    expect(await world.transcript()).toEqual(firstTurn);
  });
});
