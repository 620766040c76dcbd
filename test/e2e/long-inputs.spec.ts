import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { ConversationHandle } from '#client';
import type { TurnlogError } from '#contracts';
import { oracleTokens } from '../../libs/messages/src/testing/index.js';
import { App } from '../proxy/fixtures.js';
import { Upstream } from '../proxy/upstream.js';
import { TestServer } from '../support/server.js';
import { longText, tokenizerWork } from '../support/tokenizer-work.js';
import { assistant, call, chatter, result, user } from './fixtures.js';

/** Look-ups in the vocabulary, of which a character takes up to about ten. */
const mostWorkAtOnce = 400_000;
/** A word is counted whole, up to 131,072 characters. */
const workOfLongestWord = 2_000_000;
const hugeBudget = 100_000_000;

let server: TestServer;
let upstream: Upstream;
let chats = 0;
beforeAll(async () => {
  upstream = await Upstream.start();
  server = await TestServer.start({ env: upstream.env, memory: { workers: 0 } });
});
afterAll(() => Promise.all([server.close(), upstream.close()]));

async function newChat(messages: object[] = [user('Hi.')]) {
  const chat = server.client.conversation(`chat-${++chats}`);
  await chat.appendMessages({ messages });
  return chat;
}

const refusalOf = (request: Promise<unknown>) =>
  request.then(
    () => expect.unreachable('The request was served.'),
    (error: TurnlogError) => error,
  );

const inputs: Record<string, (length: number) => object> = {
  instructions: (length) => ({ instructions: longText('words', length) }),
  'a document': (length) => ({ documents: [{ id: 'a', text: longText('words', length) }] }),
  'many documents': (length) => ({
    documents: Array.from({ length: 500 }, (_, id) => ({
      id: `${id}`,
      text: longText('words', length / 500),
    })),
  }),
  tools: (length) => ({
    tools: [{ type: 'function', function: { name: 'look_up', description: longText('words', length) } }],
  }),
  'one long word': (length) => ({ instructions: longText('letters', length) }),
  'Chinese with no punctuation': (length) => ({ instructions: longText('chinese', length) }),
  digits: (length) => ({ documents: [{ id: 'a', text: longText('digits', 4 * length) }] }),
};

describe.each(Object.entries(inputs))('%s', (_, inputOf) => {
  it('far over the budget: refused with little of it counted', async () => {
    const [chat, request] = [await newChat(), inputOf(3_000_000)];
    const work = await tokenizerWork(() => refusalOf(chat.buildContext({ budget: 8000, ...request })));
    expect(work.result).toMatchObject({
      code: 'budget_too_small',
      message: expect.stringContaining('at most'),
    });
    expect(work.total).toBeLessThan(workOfLongestWord);
    expect(work.atOnce).toBeLessThan(mostWorkAtOnce);
  });

  it('within the budget that the refusal names: counted and replayed without a stall', async () => {
    const chat = await newChat();
    const request = { ...inputOf(400_000), model: 'claude-sonnet-4-5', format: 'anthropic' } as const;
    const { facts } = await refusalOf(chat.buildContext({ budget: 100, ...request }));
    const work = await tokenizerWork(() =>
      chat.buildContext({ ...request, budget: facts.requiredTokens, append: { messages: [user('And?')] } }),
    );
    expect(work.total).toBeGreaterThan(mostWorkAtOnce);
    expect(work.atOnce).toBeLessThan(mostWorkAtOnce);

    // An erasure empties the caches of counts, so the replay has to count again.
    await (await newChat()).deleteConversation();
    const replay = await tokenizerWork(() => chat.getReceipt({ receiptId: work.result.receipt.receiptId! }));
    expect(replay.result.exact).toBe(true);
    expect(replay.atOnce).toBeLessThan(mostWorkAtOnce);
  });
});

it('counts the same on a thread as the reference tokenizer does', async () => {
  const [chat, instructions] = [await newChat(), longText('words', 150_000)];
  const { receipt } = await chat.buildContext({ budget: hugeBudget, instructions });
  const frameTokens = 4;
  expect(receipt.parts[0]).toEqual({
    kind: 'instructions',
    tokens: oracleTokens(instructions) + frameTokens,
  });
});

it('names the least budget for long text that is less than twice over', async () => {
  const [chat, instructions] = [await newChat(), longText('words', 400_000)];
  const { tokens } = await chat.buildContext({ budget: hugeBudget, instructions });
  const request = { budget: Math.floor(0.6 * tokens), instructions, model: 'gpt-4o' };
  expect((await refusalOf(chat.buildContext(request))).facts.requiredTokens).toBe(tokens);
});

it('takes long blank instructions for none, and a long query by its ends', async () => {
  const chat = await newChat();
  const request = { instructions: '\u2003'.repeat(1_000_000), query: longText('letters', 1_000_000) };
  const documents = [{ id: 'a', text: longText('words', 100_000) }];
  const work = await tokenizerWork(() => chat.buildContext({ budget: 70_000, documents, ...request }));
  expect(work.atOnce).toBeLessThan(mostWorkAtOnce);
});

const summaryOf = (chat: ConversationHandle, text: string) =>
  chat.publishSummary({
    firstTurn: 1,
    lastTurn: 2,
    sourceHistoryRevision: 1,
    summarizerVersion: 'app',
    text,
  });

it.each<[string, (chat: ConversationHandle) => Promise<unknown>]>([
  ['a pin', (chat) => chat.addPin({ text: longText('chinese', 100_000) })],
  [
    'a message of one long word',
    (chat) => chat.appendMessages({ messages: [user(longText('chinese', 130_000))] }),
  ],
  ['stored instructions', (chat) => chat.putConversation({ instructions: longText('words', 400_000) })],
  [
    'a resent history',
    (chat) =>
      chat.resendMessages({
        messages: [...chatter(3), ...Array.from({ length: 300 }, () => user(longText('words', 1000)))],
      }),
  ],
  ['a published summary', (chat) => summaryOf(chat, longText('chinese', 200_000))],
  [
    'the text of a repair',
    async (chat) => {
      const { summaryId } = await summaryOf(chat, 'Two questions.');
      return refusalOf(
        chat.repairSummary({ summaryId, reason: 'Short.', text: longText('chinese', 200_000) }),
      );
    },
  ],
  [
    'a history that another tokenizer counts again',
    async (chat) => {
      await chat.appendMessages({
        messages: Array.from({ length: 300 }, () => user(longText('words', 1000))),
      });
      return chat.buildContext({ budget: hugeBudget, model: 'gpt-4' });
    },
  ],
  [
    'a tool result that is cut to a large budget',
    async (chat) => {
      await chat.appendMessages({ messages: [call('a'), result('a', longText('words', 400_000))] });
      return chat.buildContext({ budget: 150_000 });
    },
  ],
])('counts %s without a stall', async (_, send) => {
  const chat = await newChat(chatter(3));
  const work = await tokenizerWork(() => send(chat));
  expect(work.total).toBeGreaterThan(mostWorkAtOnce);
  expect(work.atOnce).toBeLessThan(mostWorkAtOnce);
});

it.each<[string, (chat: ConversationHandle) => Promise<unknown>]>([
  [
    'pins',
    (chat) => Promise.all(Array.from({ length: 8 }, () => chat.addPin({ text: longText('words', 100_000) }))),
  ],
  ['stored instructions', (chat) => chat.putConversation({ instructions: longText('words', 800_000) })],
])('refuses %s that are far over the budget without counting them again', async (_, store) => {
  const chat = await newChat([user('Hi.'), assistant('Hello.')]);
  await store(chat);
  const work = await tokenizerWork(() => refusalOf(chat.buildContext({ budget: 1000, format: 'anthropic' })));
  expect(work.total).toBeLessThan(mostWorkAtOnce);
  await chat.buildContext({ budget: work.result.facts.requiredTokens, format: 'anthropic' });
});

it.each<[string, (text: string) => object]>([
  ['a system prompt', (system) => ({ system })],
  ['a response schema', (description) => ({ response_format: { type: 'json_schema', description } })],
])('has the proxy refuse %s that is far over the budget, and store nothing', async (_, fieldsOf) => {
  const app = new App(server, 'openai', { 'Turnlog-Budget': '8000' });
  const fields = fieldsOf(longText('words', 2_000_000));
  const work = await tokenizerWork(() => refusalOf(app.ask([user('Hi.')], fields)));
  expect(work.result).toMatchObject({ status: 422, message: expect.stringContaining('need at most') });
  expect(work.total).toBeLessThan(mostWorkAtOnce);
  await expect(app.chat.getConversation()).rejects.toMatchObject({ code: 'not_found' });
});
