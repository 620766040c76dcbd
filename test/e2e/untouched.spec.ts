import { afterAll, beforeAll, expect, it } from 'vitest';
import type { ConversationHandle } from '#client';
import { type Format, formats } from '#contracts';
import { TestServer } from '../support/server.js';
import { assistant, call, result, user } from './fixtures.js';

let server: TestServer;
let chats = 0;
beforeAll(async () => {
  server = await TestServer.start({ env: { TURNLOG_WORKERS: '0' } });
});
afterAll(() => server.close());

const thinking = { type: 'thinking', thinking: 'Count the legs.', signature: 'c2ln' };
const replies: [string, Format, object[]][] = [
  ['signed thinking', 'anthropic', [assistant([thinking, { type: 'text', text: 'Eight.' }])]],
  ['a tool call', 'openai', [call('a'), result('a', '8'), assistant('Eight.')]],
  [
    'a reasoning item',
    'openai-responses',
    [
      { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'c2ln' },
      { type: 'message', id: 'msg_1', role: 'assistant', content: [{ type: 'output_text', text: 'Eight.' }] },
    ],
  ],
  [
    'a UIMessage of several steps',
    'ai-sdk',
    [
      {
        id: 'm2',
        role: 'assistant',
        parts: [
          { type: 'tool-count', toolCallId: 'a', state: 'output-available', input: {}, output: 8 },
          { type: 'step-start' },
          { type: 'text', text: 'Eight.' },
        ],
      },
    ],
  ],
];

async function answered(format: Format, messages: object[]) {
  const chat = server.client.conversation(`chat-${++chats}`);
  const { receipt } = await chat.buildContext({
    budget: 500,
    append: { messages: [user('Legs of a spidr?')] },
  });
  const said = { model: 'model-1', receiptId: receipt.receiptId, sentAt: '2026-03-01T12:00:00Z' };
  await chat.appendMessages({ messages, format, ...said });
  return { chat, before: await turnOf(chat) };
}

async function turnOf(chat: ConversationHandle, format?: Format) {
  return (await chat.listTurns({ format })).turns[0].messages;
}

const corrected = ({ message }: { message: unknown }) =>
  JSON.parse(JSON.stringify(message).replace('spidr', 'spider'));
const withoutId = (stored: object) => ({ ...stored, messageId: undefined });

it.each(replies.flatMap(([name, ...reply]) => formats.map((readAs) => [name, readAs, ...reply] as const)))(
  'leaves a reply with %s as it was, when the question is edited in the format %s',
  async (_, readAs, format, reply) => {
    const { chat, before } = await answered(format, reply);
    await chat.editTurn({ turn: 1, format: readAs, messages: (await turnOf(chat, readAs)).map(corrected) });
    const [question, ...rest] = await turnOf(chat);
    expect(JSON.stringify(question.message)).toContain('spider');
    expect(rest).toEqual(before.slice(1));
  },
);

it('edits the text of a reply in its own format, and so keeps its thinking', async () => {
  const { chat, before } = await answered('anthropic', replies[0][2]);
  const edited = assistant([thinking, { type: 'text', text: 'Eight legs.' }]);
  await chat.editTurn({ turn: 1, messages: [before[0].message, edited], formats: ['openai', 'anthropic'] });
  expect(await turnOf(chat)).toMatchObject([before[0], { message: edited, format: 'anthropic' }]);
  await expect(chat.editTurn({ turn: 1, messages: [user('Hi.')], formats: [] })).rejects.toThrow(
    'formats: has 0 entries for 1 messages',
  );
});

it('records an edit that only removes the thinking', async () => {
  const { chat } = await answered('anthropic', replies[0][2]);
  const messages = [user('Legs of a spidr?'), assistant([{ type: 'text', text: 'Eight.' }])];
  await chat.editTurn({ turn: 1, format: 'anthropic', messages });
  expect((await turnOf(chat))[1].message).toEqual(messages[1]);
});

it.each(['editTurn', 'resendMessages'] as const)(
  'keeps the model, time and receipt of a reply that %s moves to another place',
  async (operation) => {
    const { chat, before } = await answered('openai', replies[1][2]);
    const messages = [user('Legs of a spider?'), assistant('Eight.')];
    await (operation === 'editTurn'
      ? chat.editTurn({ turn: 1, messages })
      : chat.resendMessages({ messages }));
    expect((await turnOf(chat)).slice(1).map(withoutId)).toEqual([withoutId(before[3])]);
  },
);
