import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { AgentTools } from '#client';
import type { Format } from '#contracts';
import { problemsOf } from '../../libs/messages/src/testing/index.js';
import { assistant, call, chatter, result, storedMessages, summarized, user } from '../e2e/fixtures.js';
import { TestServer } from '../support/server.js';
import { placesOf, readBack } from './read-back.js';

const reason = 'The user asked.';
const secret = 'Zq7xK4';
const telling = [user(`Never forget that the gate code is ${secret}.`), assistant('Noted.')];

let server: TestServer;
let chats = 0;
beforeAll(async () => void (server = await TestServer.start()));
afterAll(() => server.close());

function start() {
  const conversationId = `chat-${++chats}`;
  const chat = server.client.conversation(conversationId);
  const tools = new AgentTools(server.client, { conversationId });
  const run = async (name: string, input: object) => (await tools.run(name, input)).text;
  /** Runs a tool, and appends its result as a turn of its own. */
  async function use(name: string, input: object) {
    const text = await run(name, input);
    const id = `call_${++chats}`;
    await chat.appendMessages({ messages: [user('Look it up.'), call(id), result(id, text)] });
    return text;
  }
  const leftIn = async (text = secret) => placesOf(text, await readBack(server, chat, 'gate code'));
  return { chat, run, use, leftIn };
}

const chatExchange = (content: string) => [call('a'), result('a', content)];
const sdkIds = { toolCallId: 'a', toolName: 'memory_read' };

/** The ways in which hosts store a tool's result. */
const hosts: [string, Format, (text: string) => object[]][] = [
  ['Chat', 'openai', chatExchange],
  ['an MCP client', 'openai', (text) => chatExchange(JSON.stringify({ content: [{ type: 'text', text }] }))],
  ['a prompt of prose', 'openai', (text) => [assistant(`Observation of 5" size: ${text} Done.`)]],
  [
    'an app that cuts results off',
    'openai',
    (text) => chatExchange(text.slice(0, text.indexOf(secret) + secret.length)),
  ],
  [
    'Anthropic',
    'anthropic',
    (text) => [
      assistant([{ type: 'tool_use', id: 'a', name: 'mcp__turnlog__memory_read', input: {} }]),
      user([{ type: 'tool_result', tool_use_id: 'a', content: [{ type: 'text', text }] }]),
    ],
  ],
  [
    'a hosted MCP call',
    'openai-responses',
    (output) => [{ type: 'mcp_call', id: 'mcp_1', name: 'memory_read', output }],
  ],
  [
    'the AI SDK, as parsed JSON',
    'ai-sdk',
    (text) => [
      assistant([{ type: 'tool-call', ...sdkIds, input: {} }]),
      {
        role: 'tool',
        content: [{ type: 'tool-result', ...sdkIds, output: { type: 'json', value: JSON.parse(text) } }],
      },
    ],
  ],
  [
    'a UIMessage',
    'ai-sdk',
    (output) => [
      {
        role: 'assistant',
        parts: [{ type: 'dynamic-tool', ...sdkIds, state: 'output-available', input: {}, output }],
      },
    ],
  ],
];

describe('results of the memory tools', () => {
  it.each(hosts)('lose their quotes of a redacted turn, as stored by %s', async (_, format, stored) => {
    const { chat, run, leftIn } = start();
    await chat.appendMessages({ messages: telling });
    await chat.appendMessages({
      format,
      messages: [user('Which code?'), ...stored(await run('memory_read', { turn: 1 }))],
    });
    const answer = await chat.redact({ reason, turns: [1] });
    expect(await leftIn()).toEqual([]);
    expect(answer).toMatchObject({ redactedTurns: [1, 2], erased: { messages: 3 } });
    expect(problemsOf(format, await chat.buildContext({ format, budget: 2000 }))).toEqual([]);
  });

  it.each(hosts)(
    'do not get them back from a client that resends its copy, as stored by %s',
    async (_, format, stored) => {
      const { chat, run, leftIn } = start();
      await chat.resendMessages({ format, messages: telling });
      const history = [...telling, user('Which code?'), ...stored(await run('memory_read', { turn: 1 }))];
      await chat.resendMessages({ format, messages: history });
      await chat.redact({ reason, turns: [1] });
      const { messageIds } = await chat.resendMessages({ format, messages: [...history, user('Thanks.')] });
      expect([messageIds.length, await leftIn()]).toEqual([1, []]);
    },
  );

  it('keep their quotes of other turns', async () => {
    const { chat, use } = start();
    await chat.appendMessages({ messages: [...telling, user('The dog is Rex.')] });
    await use('memory_read', { turn: 1, lastTurn: 2 });
    await chat.redact({ reason, turns: [1] });
    const { content } = (await storedMessages(chat)).at(-1) as { content: string };
    expect(JSON.parse(content).messages).toMatchObject([
      { turn: 1, text: '[redacted]' },
      { turn: 1, text: '[redacted]' },
      { turn: 2, text: 'The dog is Rex.' },
    ]);
  });

  it('lose what they quote of its old versions, summaries and pins, and of a result that quoted it', async () => {
    const { chat, run, use, leftIn } = start();
    const { over } = await summarized(chat, 9, telling);
    await run('memory_pin', { text: `The code is ${secret}.`, turn: 1 });
    for (const text of [
      await use('memory_search', { query: 'gate code' }),
      await use('memory_expand_summary', {}),
      await use('memory_expand_summary', { summaryId: over(1)[0].summaryId }),
      await use('memory_list_pins', {}),
    ]) {
      expect(text).toContain(secret);
    }
    // A later page of a long result lacks the id that the quote in it began with.
    const { text } = JSON.parse(await run('memory_read', { turn: 13 })).messages.at(-1);
    expect(await use('memory_read', { turn: 13, cursor: `13.2.${text.indexOf(secret)}` })).toContain(secret);
    await chat.editTurn({ turn: 1, messages: [user('Nothing.')] });
    await chat.compact({ wait: true });

    await chat.redact({ reason, turns: [1] });
    expect(await leftIn()).toEqual([]);
    expect((await chat.verify()).ok).toBe(true);
  });

  it('do not bring back a turn that is redacted along with the one that they quote', async () => {
    const { chat, use, leftIn } = start();
    await chat.appendMessages({ messages: telling });
    await use('memory_read', { turn: 1 });
    await chat.redact({ reason, turns: [1, 2] });
    expect(await leftIn('messageId\\"')).toEqual([]);
  });

  it('lose their quotes of a summary that goes with a redacted text, since it may paraphrase that', async () => {
    const { chat, use, leftIn } = start();
    await chat.putConversation({ settings: { autoSummarize: false } });
    const { historyRevision } = await chat.appendMessages({ messages: [...telling, ...chatter(2, 2)] });
    const range = { firstTurn: 1, lastTurn: 2, sourceHistoryRevision: historyRevision };
    await chat.publishSummary({ ...range, text: 'The code ends in kay four.', summarizerVersion: 'app' });
    expect(await use('memory_expand_summary', {})).toContain('kay four');
    await chat.redact({ reason, text: secret });
    expect(await leftIn('kay four')).toEqual([]);
  });

  it('lose their quotes of a turn that expires', async () => {
    const { chat, use, leftIn } = start();
    await chat.appendMessages({ messages: telling });
    expect(await use('memory_search', { query: 'gate code' })).toContain(secret);
    await chat.putConversation({ settings: { retention: { maxTurns: 1 } } });
    await chat.compact({ wait: true });
    expect(await leftIn()).toEqual([]);
    expect(await storedMessages(chat)).toHaveLength(3);
  });

  it("lose their quotes of a redacted turn in the user's other conversations too", async () => {
    const [told, asked] = [start(), start()];
    await told.chat.appendMessages({ messages: telling, userId: 'ann' });
    const { text } = await new AgentTools(server.client, { userId: 'ann' }).run('memory_search', {
      query: 'gate',
    });
    expect(text).toContain(secret);
    await asked.chat.appendMessages({
      messages: [user('Which code?'), ...chatExchange(text)],
      userId: 'ann',
    });
    await told.chat.redact({ reason, turns: [1] });
    expect(await asked.leftIn()).toEqual([]);
  });
});
