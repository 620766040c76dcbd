import { AIMessage, HumanMessage } from '@langchain/core/messages';
import { tool } from '@langchain/core/tools';
import { Command, MemorySaver } from '@langchain/langgraph';
import { ChatOpenAI } from '@langchain/openai';
import {
  createAgent,
  createMiddleware,
  humanInTheLoopMiddleware,
  modelCallLimitMiddleware,
  modelRetryMiddleware,
  piiMiddleware,
  providerStrategy,
  summarizationMiddleware,
  toolStrategy,
} from 'langchain';
import { turnlogMiddleware, type TurnlogMiddlewareOptions } from 'turnlog/langchain';
import { beforeEach, describe, expect, it } from 'vitest';
import { z } from 'zod';
import { fillWithLongHistory, rule, toolTurn, useAdapterWorld, weatherCall } from '../adapters/fixtures.js';
import { useOutages } from '../adapters/outage.js';

const world = useAdapterWorld();
const outage = useOutages(world);
const definition = { name: 'weather', description: 'The weather.', schema: z.object({ city: z.string() }) };
const weather = tool(({ city }) => `Rain in ${city}.`, definition);
const inBergen = { id: 'call_2', name: 'weather', args: { city: 'Bergen' } };
const turnsOf = (...questions: string[]) => questions.flatMap((text) => [`user: ${text}`, 'assistant: OK.']);

const model = () => new ChatOpenAI({ ...world.model.forLangChain, model: 'gpt-4o' });
const memory = (options: TurnlogMiddlewareOptions = {}) =>
  turnlogMiddleware({ ...world.options, conversationId: undefined, ...options });
const thread = (thread_id = world.chat.conversationId) => ({
  configurable: { thread_id },
  recursionLimit: 50,
});
const agentWith = (fields: object) =>
  createAgent({
    model: model(),
    tools: [weather],
    systemPrompt: 'Be brief.',
    middleware: [memory()],
    ...fields,
  });

beforeEach(() => void (world.model.requests.length = 0));

/** Each request, with its system prompt and tools, is what the receipt of its reply replays. */
async function expectReceiptsToReplay() {
  const replies = (await world.stored()).filter(({ receiptId }) => receiptId);
  const replayed = await Promise.all(
    replies.map(({ receiptId }) => world.chat.getReceipt({ receiptId: receiptId! })),
  );
  // LangChain sends a system prompt as one part, and an empty text where a reply has only calls.
  const asRead = ({ messages, tools }: any) => ({
    tools,
    messages: messages.map(({ content, ...rest }: any) => ({
      ...rest,
      content: content?.[0]?.text ?? content ?? '',
    })),
  });
  expect(replayed.map(asRead)).toEqual(world.model.requests.map(asRead));
  return replayed.map(({ receipt }) => receipt);
}

describe.each([false, true])('the LangChain middleware, with a checkpointer: %s', (hasCheckpointer) => {
  function chat(fields: object = {}) {
    const agent = agentWith({ checkpointer: hasCheckpointer ? new MemorySaver() : undefined, ...fields });
    return Object.assign(
      (question: string, id?: string) => agent.invoke({ messages: question }, thread(id)),
      { agent },
    );
  }

  it('stores each message once, also words that are said twice, and ties each reply to its receipt', async () => {
    const ask = chat();
    world.model.next({ call: weatherCall }, { text: 'It rains.' });
    await ask('Weather?');
    await ask('yes');
    const { messages } = await ask('yes');
    expect(await world.transcript()).toEqual([...toolTurn, ...turnsOf('yes', 'yes')]);
    expect(world.sent()).toEqual(['system: Be brief.', ...(await world.transcript()).slice(0, -1)]);
    const { receiptId } = (await expectReceiptsToReplay()).at(-1)!;
    expect(messages.at(-1)?.response_metadata).toMatchObject({ turnlog: { receiptId } });
  });

  it('streams parallel calls, of which one fails', async () => {
    const failing = tool(
      ({ city }) => (city === 'Oslo' ? 'Rain.' : Promise.reject(new Error('No station.'))),
      definition,
    );
    world.model.next({ call: [weatherCall, inBergen] }, { text: 'It rains in Oslo.' });
    const pieces = [];
    const { agent } = chat({ tools: [failing] });
    for await (const [chunk] of await agent.stream(
      { messages: 'Weather?' },
      { ...thread(), streamMode: 'messages' },
    ))
      if (chunk.type === 'ai' && chunk.text) pieces.push(chunk.text);
    expect(pieces).toEqual(['It', ' rains', ' in', ' Oslo.']);
    expect(await world.transcript()).toEqual([
      'user: Weather?',
      'assistant: weather({"city":"Oslo"})weather({"city":"Bergen"})',
      'tool: Rain.',
      expect.stringContaining('No station.'),
      'assistant: It rains in Oslo.',
    ]);
    await expectReceiptsToReplay();
  });

  it('fits each step of a long tool loop after a long history', async () => {
    await fillWithLongHistory(world.chat);
    const calls = Array.from({ length: 12 }, (_, step) => ({ call: { ...weatherCall, id: `call_${step}` } }));
    world.model.next(...calls);
    await chat({ tools: [tool(() => 'Rain, then more rain. '.repeat(60), definition)] })('Weather?');
    const { receipts } = await world.chat.listReceipts();
    expect(receipts).toHaveLength(13);
    expect(Math.max(...receipts.map(({ tokens }) => tokens))).toBeLessThanOrEqual(2000);
    const { messages } = await world.chat.getReceipt({ receiptId: receipts.at(-1)!.receiptId! });
    expect(world.sent()).toHaveLength(messages.length);
    expect(world.sent().join('\n')).toContain(rule);
  });

  it('serves many chats at once', async () => {
    const ask = chat();
    const ids = ['a', 'b', 'c'].map((name) => `${world.chat.conversationId}-${name}`);
    await Promise.all(ids.map(async (id) => ask(id, id).then(() => ask('More.', id))));
    for (const id of ids) {
      world.chat = world.options.turnlog.conversation(id);
      expect(await world.transcript()).toEqual(turnsOf(id, 'More.'));
    }
  });

  it('stores the result on which a run ends', async () => {
    const ask = chat({ tools: [tool(() => 'Rain in Oslo.', { ...definition, returnDirect: true })] });
    world.model.next({ call: weatherCall }, { status: 400 });
    await ask('Weather?');
    expect(await world.transcript()).toEqual(toolTurn.slice(0, 3));
    await expect(ask('Thanks.')).rejects.toThrow('Scripted failure');
    await ask('More.');
    expect(await world.transcript()).toEqual([...toolTurn.slice(0, 3), 'user: Thanks.', ...turnsOf('More.')]);
  });

  it.each(['before', 'after'])('stores nothing twice with retries %s it', async (place) => {
    const middleware = [modelRetryMiddleware({ initialDelayMs: 1, retryOn: () => true }), memory()];
    world.model.next({ status: 500 }, { call: weatherCall }, { status: 500 }, { text: 'It rains.' });
    await chat({ middleware: place === 'before' ? middleware : middleware.toReversed() })('Weather?');
    expect(await world.transcript()).toEqual(toolTurn);
  });

  it('goes on from the stored steps when a failed run is tried again', async () => {
    const ask = chat();
    world.model.next({ call: weatherCall }, { status: 400 }, { text: 'It rains.' });
    await expect(ask('Weather?')).rejects.toThrow('Scripted failure');
    await (hasCheckpointer ? ask.agent.invoke(null as any, thread()) : ask('Weather?'));
    expect(await world.transcript()).toEqual(toolTurn);
  });

  it('stores a question once that fails twice', async () => {
    const ask = chat();
    world.model.next({ status: 400 }, { status: 400 });
    for (const _ of [1, 2]) await expect(ask('Well?')).rejects.toThrow('Scripted failure');
    expect(Object.keys(await ask('Well?'))).toEqual(['messages']);
    expect(await world.transcript()).toEqual(turnsOf('Well?'));
  });

  it.each([
    ['masked', () => world.chat.redact({ text: '4412', reason: 'Asked for.' })],
    ['erased', () => world.chat.redact({ turns: [2], reason: 'Asked for.' })],
    ['retracted', () => world.chat.rewind({ toTurn: 1 })],
    ['deleted', () => world.chat.deleteConversation()],
  ])('does not bring back the question of a failed run that was %s', async (_, remove) => {
    const ask = chat();
    await ask('Hello.');
    world.model.next({ status: 400 });
    await expect(ask('4412')).rejects.toThrow('Scripted failure');
    await remove();
    await ask('Next.');
    expect(world.sent().at(-1)).toBe('user: Next.');
    expect([...world.sent(), ...(await world.transcript())].join()).not.toContain('4412');
  });

  it('retracts a reply that another middleware discards', async () => {
    const picky = createMiddleware({
      name: 'picky',
      wrapModelCall: async (request, handler) => (await handler(request)) && handler(request),
    });
    world.model.next({ text: 'Bad.' });
    await chat({ middleware: [picky, memory()] })('Tell me.');
    expect(world.sent()).toEqual(['system: Be brief.', 'user: Tell me.']);
    expect(await world.transcript()).toEqual(turnsOf('Tell me.'));
  });

  it('stores what another middleware has made of a question and a reply', async () => {
    const ask = chat({
      middleware: [memory(), piiMiddleware('email', { strategy: 'redact', applyToOutput: true })],
    });
    world.model.next({ text: 'Ask b@example.com.' });
    await ask('I am a@example.com.');
    await ask('Thanks.');
    expect(await world.transcript()).toEqual([
      'user: I am [REDACTED_EMAIL].',
      'assistant: Ask [REDACTED_EMAIL].',
      ...turnsOf('Thanks.'),
    ]);
    expect((await world.stored())[1]?.receiptId).toBeDefined();
  });

  it('stores a reply that no model wrote', async () => {
    const hook = ({ messages }: any) =>
      messages.at(-1).text === 'Stop.'
        ? { messages: [new AIMessage('Stopped.')], jumpTo: 'end' as const }
        : undefined;
    const ask = chat({
      middleware: [createMiddleware({ name: 'guard', beforeAgent: { canJumpTo: ['end'], hook } }), memory()],
    });
    for (const question of ['One.', 'Stop.', 'Two.']) await ask(question);
    expect(await world.transcript()).toEqual([
      ...turnsOf('One.'),
      'user: Stop.',
      'assistant: Stopped.',
      ...turnsOf('Two.'),
    ]);
  });

  it('stores a structured response and its correction, and counts the schema', async () => {
    const responseFormat = toolStrategy(z.object({ rain: z.boolean() }));
    const ask = chat({ responseFormat });
    const answer = (id: string, rain: unknown) => ({
      call: { id, name: responseFormat[0]!.name, args: { rain } },
    });
    world.model.next(answer('call_1', 'yes'), answer('call_2', true), answer('call_3', false));
    expect(await ask('Weather?')).toMatchObject({ structuredResponse: { rain: true } });
    await ask('Tomorrow?');
    const roles = (await world.stored()).map(({ message }) => message.role).join(' ');
    expect(roles).toBe('user assistant tool assistant tool assistant user assistant tool assistant');
    await expectReceiptsToReplay();
  });

  it("stores a provider's structured response", async () => {
    world.model.next({ text: '{"rain":true}' });
    const ask = chat({ responseFormat: providerStrategy(z.object({ rain: z.boolean() })) });
    expect(await ask('Weather?')).toMatchObject({ structuredResponse: { rain: true } });
    expect(await world.transcript()).toEqual(['user: Weather?', 'assistant: {"rain":true}']);
    const { tools } = await world.chat.getReceipt({ receiptId: (await world.stored())[1]!.receiptId! });
    expect(JSON.stringify(tools)).toContain('"rain"');
  });

  it('does not bring back what was redacted or deleted', async () => {
    const ask = chat();
    await ask('My code is 4412.');
    await world.chat.redact({ text: '4412', reason: 'Asked for.' });
    await ask('Two.');
    expect(world.sent().join()).not.toContain('4412');
    await world.chat.deleteConversation();
    await ask('Three.');
    expect(await world.transcript()).toEqual(turnsOf('Three.'));
  });
});

describe('the LangChain middleware', () => {
  it.each([
    [{ type: 'approve' }, 'Oslo', 'tool: Rain in Oslo.'],
    [{ type: 'reject', message: 'Not now.' }, 'Oslo', 'tool: Not now.'],
    [
      { type: 'edit', editedAction: { name: 'weather', args: { city: 'Bodø' } } },
      'Bodø',
      'tool: Rain in Bodø.',
    ],
  ])('resumes in another process after a reviewer says %j', async (decision, city, result) => {
    const checkpointer = new MemorySaver();
    const agent = () =>
      agentWith({
        checkpointer,
        middleware: [memory(), humanInTheLoopMiddleware({ interruptOn: { weather: true } })],
      });
    world.model.next({ call: weatherCall }, { text: 'It rains.' });
    await agent().invoke({ messages: 'Weather?' }, thread());
    expect(await world.transcript()).toEqual(toolTurn.slice(0, 2));
    await agent().invoke(new Command({ resume: { decisions: [decision] } }), thread());
    expect(await world.transcript()).toEqual([
      'user: Weather?',
      `assistant: weather({"city":"${city}"})`,
      result,
      'assistant: It rains.',
    ]);
    await expectReceiptsToReplay();
  });

  it('sends the whole turn when a run is resumed in another process during an outage', async () => {
    const checkpointer = new MemorySaver();
    const review = humanInTheLoopMiddleware({ interruptOn: { weather: true } });
    const agent = () => agentWith({ checkpointer, middleware: [memory(outage.options), review] });
    world.model.next({ call: weatherCall }, { text: 'It rains.' });
    await agent().invoke({ messages: 'Weather?' }, thread());
    outage.configure();
    outage.begin();
    await agent().invoke(new Command({ resume: { decisions: [{ type: 'approve' }] } }), thread());
    expect(world.sent()).toEqual(['system: Be brief.', ...toolTurn.slice(0, -1)]);
    await outage.recover();
    expect(await world.transcript()).toEqual(toolTurn);
  });

  it('sends unanswered questions once during an outage, when the app repeats them', async () => {
    const agent = agentWith({ middleware: [memory(outage.options)] });
    const ask = (...messages: string[]) => agent.invoke({ messages }, thread());
    outage.begin();
    world.model.next({ status: 400 }, { status: 400 });
    await expect(ask('A')).rejects.toThrow('Scripted failure');
    await expect(ask('A', 'B')).rejects.toThrow('Scripted failure');
    await ask('A', 'B', 'C');
    expect(world.sent()).toEqual(['system: Be brief.', 'user: A\n\nB\n\nC']);
  });

  it('stores a result with its call when another writer has begun a turn meanwhile', async () => {
    const interrupted = tool(async () => {
      await world.chat.appendMessages({ messages: [{ role: 'user', content: 'Hurry.' }] });
      return 'Rain in Oslo.';
    }, definition);
    world.model.next({ call: weatherCall });
    await agentWith({ tools: [interrupted] }).invoke({ messages: 'Weather?' }, thread());
    expect(await world.transcript()).toEqual([...toolTurn.slice(0, 3), ...turnsOf('Hurry.')]);
  });

  it('takes over a thread that began without it, and outlasts a lost checkpointer', async () => {
    const checkpointer = new MemorySaver();
    await agentWith({ checkpointer, middleware: [] }).invoke({ messages: 'One.' }, thread());
    await agentWith({ checkpointer }).invoke({ messages: 'Two.' }, thread());
    await agentWith({ checkpointer: new MemorySaver() }).invoke({ messages: 'Three.' }, thread());
    expect(await world.transcript()).toEqual(turnsOf('One.', 'Two.', 'Three.'));
    expect((await world.stored())[1]?.message).toEqual({ role: 'assistant', content: 'OK.' });
  });

  it("stores no summary of LangChain's, and loses no turn to it", async () => {
    const summarizing = summarizationMiddleware({
      model: model(),
      trigger: { messages: 3 },
      keep: { messages: 1 },
    });
    const agent = agentWith({ checkpointer: new MemorySaver(), middleware: [summarizing, memory()] });
    for (const question of ['One.', 'Two.', 'Three.']) await agent.invoke({ messages: question }, thread());
    expect(world.model.requests.length).toBeGreaterThan(3);
    expect(await world.transcript()).toEqual(turnsOf('One.', 'Two.', 'Three.'));
  });

  it('stores the results of a run that a limit ended, with the next run', async () => {
    const checkpointer = new MemorySaver();
    const limit = modelCallLimitMiddleware({ runLimit: 1, exitBehavior: 'end' });
    world.model.next({ call: weatherCall });
    await agentWith({ checkpointer, middleware: [limit, memory()] }).invoke(
      { messages: 'Weather?' },
      thread(),
    );
    await agentWith({ checkpointer }).invoke({ messages: 'More.' }, thread());
    const transcript = (await world.transcript()).filter((line) => !line.includes('limit'));
    expect(transcript).toEqual([...toolTurn.slice(0, 3), ...turnsOf('More.')]);
  });

  it('follows a replay from a checkpoint, with resendsHistory', async () => {
    const agent = agentWith({
      checkpointer: new MemorySaver(),
      middleware: [memory({ resendsHistory: true })],
    });
    await agent.invoke({ messages: 'One.' }, thread());
    const { config } = await agent.graph.getState(thread());
    await agent.invoke({ messages: 'Two.' }, thread());
    await agent.graph.invoke({ messages: [new HumanMessage('Other.')] }, config);
    expect(await world.transcript()).toEqual(turnsOf('One.', 'Other.'));
    expect((await world.stored()).at(-1)?.receiptId).toBeDefined();
  });

  it("counts the input's system message as instructions, and uses the stored ones where there are none", async () => {
    const messages = [
      { role: 'system', content: 'Be kind.' },
      { role: 'user', content: 'One.' },
    ];
    await agentWith({}).invoke({ messages }, thread());
    expect(world.sent()).toEqual(['system: Be brief.\n\nBe kind.', 'user: One.']);
    await world.chat.putConversation({ instructions: 'Be exact.' });
    await agentWith({ systemPrompt: undefined }).invoke({ messages: 'Two.' }, thread());
    expect(world.sent()).toEqual(['system: Be exact.', ...turnsOf('One.'), 'user: Two.']);
  });

  it("takes the conversation and its user from a run's configuration, and needs a conversation", async () => {
    const agent = agentWith({
      middleware: [memory({ conversationId: ({ chat }) => chat, userId: ({ user }) => user })],
    });
    await agent.invoke(
      { messages: 'One.' },
      { configurable: { chat: world.chat.conversationId, user: 'alice' } },
    );
    expect(await world.chat.getConversation()).toMatchObject({ userId: 'alice', lastTurn: 1 });
    await expect(agentWith({}).invoke({ messages: 'One.' })).rejects.toThrow('thread_id');
  });

  it('recalls what matches the question', async () => {
    await fillWithLongHistory(world.chat);
    await agentWith({ middleware: [memory({ recall: true })] }).invoke(
      { messages: 'How did check 17 go?' },
      thread(),
    );
    expect((await world.chat.listReceipts()).receipts[0]?.parts.map(({ kind }) => kind)).toContain(
      'recalled',
    );
  });
});
