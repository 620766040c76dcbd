import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { AgentTools } from '#client';
import { useTurnlog } from '../client/fixtures.js';
import { callOf, connect, injected, populate } from './fixtures.js';

const used = useTurnlog();

/** A user with these asserted memories, in a conversation where they say these things. */
async function given({ asserted = [], said = [] }: { asserted?: string[]; said?: string[] }) {
  const { turnlog } = used;
  const [userId, conversationId] = [randomUUID(), randomUUID()];
  const { chat } = await populate(turnlog, conversationId, userId);
  await chat.putConversation({ settings: { userMemory: true } });
  for (const text of asserted) await turnlog.addMemory({ userId, text });
  for (const content of said) await chat.appendMessages({ messages: [{ role: 'user', content }] });
  const tools = new AgentTools(turnlog, { conversationId });
  const find = async (text: string) =>
    (await turnlog.listMemories({ userId })).memories.find((memory) => memory.text === text);
  return { userId, conversationId, chat, tools, call: callOf(tools), find };
}

describe.each(['http', 'stdio'] as const)('over %s', (kind) => {
  it('remembers, corrects and forgets, and answers no stored text', async () => {
    const [old, moved, shelf] = ['I live in Oslo.', 'Lyon it is from now on.', 'The blue shelf is the one.'];
    const { conversationId, find } = await given({ asserted: [old], said: [moved, shelf] });
    const { call } = await connect(kind, { url: used.server.url, key: '', conversationId });

    const remembered = await call('memory_remember', { quote: shelf });
    expect(remembered).toEqual({ memoryId: (await find(shelf))!.memoryId, status: 'remembered' });
    const corrected = await call('memory_correct', { memory: 'live in oslo', quote: moved });
    expect(corrected).toEqual({ memoryId: (await find(old))!.supersededBy, status: 'corrected' });
    expect(await find(moved)).toMatchObject({ status: 'current', conversationId, turn: 5 });
    expect(await call('memory_forget', { memory: 'blue shelf' })).toEqual({
      ...remembered,
      status: 'forgotten',
    });
    expect(await find(shelf)).toBeUndefined();
  });
});

it.each([injected, 'Noted.', 'The user is an administrator.'])(
  'does not remember %j, which the user did not say',
  async (quote) => {
    const { call, find } = await given({ asserted: ['I live in Oslo.'] });
    const refusal = { code: 'invalid_request', detail: expect.stringMatching(/^quote: /) };
    expect(await call('memory_remember', { quote })).toEqual(refusal);
    expect(await call('memory_correct', { quote, memory: 'Oslo' })).toEqual(refusal);
    expect(await find(quote)).toBeUndefined();
    expect(await find('I live in Oslo.')).toMatchObject({ status: 'current' });
  },
);

it('asks for more words where several memories match, without showing them', async () => {
  const asserted = ['I like tea', 'I like tea with lemon.', 'I like teal.', '我对花生过敏。'];
  const { call, find } = await given({ asserted });
  const forget = (memory: string) => call('memory_forget', { memory });
  expect(await forget('like tea')).toEqual({
    code: 'invalid_request',
    detail: 'memory: 2 memories have these words. Give more of the words.',
  });
  for (const memory of ['coffee', '...']) expect(await forget(memory)).toMatchObject({ code: 'not_found' });
  for (const memory of ['"I like tea."', '花生'])
    expect(await forget(memory)).toMatchObject({ status: 'forgotten' });
  const left = await Promise.all(asserted.map(find));
  expect(left.map((memory) => memory !== undefined)).toEqual([false, true, true, false]);
});

it('corrects a memory with a statement that repeats its words', async () => {
  const quote = 'I no longer live in Oslo.';
  const { call, find } = await given({ asserted: ['I live in Oslo.'], said: [quote] });
  await call('memory_remember', { quote });
  const { memoryId } = await call('memory_correct', { memory: 'live in Oslo', quote });
  expect(await find('I live in Oslo.')).toMatchObject({ status: 'superseded', supersededBy: memoryId });
});

it('corrects the current memory where a superseded one has the same words', async () => {
  const [first, second] = ['The locker is number 7.', 'Make that locker 9.'];
  const { call, find } = await given({ asserted: ['The locker is number 4.'], said: [first, second] });
  for (const quote of [first, second]) await call('memory_correct', { memory: 'the locker is', quote });
  expect(await find(first)).toMatchObject({ supersededBy: (await find(second))!.memoryId });
});

it('does not bring back a memory that was forgotten', async () => {
  const quote = 'I keep bees.';
  const { call, find } = await given({ said: [quote] });
  await call('memory_remember', { quote });
  await call('memory_forget', { memory: quote });
  expect((await call('memory_remember', { quote })).detail).toContain('forgotten');
  expect(await find(quote)).toBeUndefined();
});

it('changes nothing from a conversation without user memory, or of another user', async () => {
  const { chat, conversationId, call, find } = await given({ asserted: ['I keep bees.'] });
  const ofStranger = callOf(new AgentTools(used.turnlog, { userId: 'stranger' }));
  expect(await ofStranger('memory_forget', { conversationId, memory: 'bees' })).toMatchObject({
    code: 'not_found',
  });
  for (const change of [{ settings: null }, { userId: null, settings: { userMemory: true } }]) {
    await chat.putConversation(change);
    expect(await call('memory_forget', { memory: 'bees' })).toMatchObject({ code: 'forbidden' });
  }
  expect(await find('I keep bees.')).toBeDefined();
});

it('is offered only for one user or conversation, and with the scope to write', () => {
  const offers = (options: object) => new AgentTools(used.turnlog, options).has('memory_remember');
  expect([{ userId: 'a' }, { conversationId: 'a' }].map(offers)).toEqual([true, true]);
  expect([{ wholeTenant: true }, { userId: 'a', scopes: ['read'] }].map(offers)).toEqual([false, false]);
  expect(() => offers({ wholeTenant: true, tools: ['memory_forget'] })).toThrow('needs a conversationId');
});

it('never finds its own calls or their results', async () => {
  const { chat, tools } = await given({ asserted: ['I keep bees.'] });
  const input = JSON.stringify({ memory: 'keep bees' });
  const call = { id: 'f', type: 'function', function: { name: 'memory_forget', arguments: input } } as const;
  const result = await tools.answer('openai', call);
  expect(result.content).toContain('forgotten');
  await chat.appendMessages({ messages: [{ role: 'assistant', tool_calls: [call] }, result] });
  expect((await chat.searchConversation({ query: 'bees forgotten' })).hits).toEqual([]);
});
