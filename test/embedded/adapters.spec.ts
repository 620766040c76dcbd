import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { ChatOpenAI } from '@langchain/openai';
import { Agent, OpenAIProvider, Runner } from '@openai/agents';
import { generateText, wrapLanguageModel } from 'ai';
import { createAgent } from 'langchain';
import * as aiSdk from 'turnlog/ai-sdk';
import * as langChain from 'turnlog/langchain';
import { TurnlogModelSession, TurnlogSession } from 'turnlog/openai-agents';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { AgentTools, Fallback, lastTurns, type Turnlog } from '#client';
import { ChatModel } from '../adapters/chat-model.js';
import { user } from '../e2e/fixtures.js';
import { open } from './fixtures.js';

let model: ChatModel;
beforeAll(async () => void (model = await ChatModel.start()));
afterAll(() => model.close());

type Options = { turnlog: Turnlog; conversationId: string; budget: number; fallback?: Fallback };

const provider = () => new OpenAIProvider({ apiKey: 'none', baseURL: model.baseUrl });
const agent = new Agent({ name: 'Assistant', model: 'any' });
const askers: Record<string, (options: Options, question: string) => Promise<unknown>> = {
  'the AI SDK middleware': (options, prompt) => {
    const plain = createOpenAICompatible({ name: 'any', baseURL: model.baseUrl })('any');
    return generateText({
      model: wrapLanguageModel({ model: plain, middleware: aiSdk.turnlogMiddleware(options) }),
      prompt,
    });
  },
  "LangChain's middleware": (options, question) =>
    createAgent({
      model: new ChatOpenAI(model.forLangChain),
      middleware: [langChain.turnlogMiddleware(options)],
    }).invoke({ messages: [user(question)] }),
  "LangChain's history": async (options, question) => {
    const history = new langChain.TurnlogChatHistory(options);
    await history.addUserMessage(question);
    await history.addMessage(await new ChatOpenAI(model.forLangChain).invoke(await history.getMessages()));
  },
  TurnlogSession: (options, question) =>
    new Runner({ modelProvider: provider(), tracingDisabled: true }).run(agent, question, {
      session: new TurnlogSession(options),
    }),
  TurnlogModelSession: (options, question) => {
    const session = new TurnlogModelSession(options);
    return new Runner({ modelProvider: session.wrapProvider(provider()), tracingDisabled: true }).run(
      agent,
      question,
      { session },
    );
  },
};

describe.each(Object.entries(askers))('%s', (_, ask) => {
  it.each([false, true])('remembers in process (with a fallback: %s)', async (hasFallback) => {
    const turnlog = await open();
    const options = {
      turnlog,
      conversationId: 'chat',
      budget: 2000,
      ...(hasFallback && { fallback: new Fallback() }),
    };
    model.next({ text: 'Noted.' });
    await ask(options, 'My locker is 4412.');
    await ask(options, 'Which locker?');
    expect(JSON.stringify(model.requests.at(-1))).toMatch(/My locker is 4412.*Noted.*Which locker/);
    const { turns } = await lastTurns(turnlog.conversation('chat'), { count: 5 });
    expect(JSON.stringify(turns).match(/4412\.|Noted|Which locker|OK\./g)).toEqual([
      '4412.',
      'Noted',
      'Which locker',
      'OK.',
    ]);
  });
});

it('does not hide a closed Turnlog behind the fallback', async () => {
  const turnlog = await open();
  await turnlog.close();
  const options = { turnlog, conversationId: 'chat', budget: 2000, fallback: new Fallback() };
  await expect(askers['the AI SDK middleware']!(options, 'Hello.')).rejects.toMatchObject({ code: 'closed' });
});

it("keeps a useChat app's messages", async () => {
  const chat = aiSdk.turnlogChat({ turnlog: await open(), conversationId: 'chat', budget: 2000 });
  const messages = [
    { id: 'question', role: 'user' as const, parts: [{ type: 'text' as const, text: 'Hello.' }] },
  ];
  await chat.save(messages);
  expect(await chat.load()).toEqual(messages);
});

it('serves the agent tools', async () => {
  const turnlog = await open();
  await turnlog.appendMessages({ conversationId: 'chat', messages: [user('My locker is 4412.')] });
  const tools = new AgentTools(turnlog, { conversationId: 'chat' });
  expect(await tools.run('memory_search', { query: 'locker' })).toMatchObject({
    isError: false,
    text: expect.stringContaining('4412'),
  });
  await turnlog.close();
  expect(await tools.run('memory_search', { query: 'locker' })).toMatchObject({ isError: true });
});
