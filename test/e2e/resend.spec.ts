import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { ConversationHandle } from '#client';
import { TestServer } from '../support/server.js';
import { assistant, call, chatter, result, storedMessages, user } from './fixtures.js';

const [reason, limit] = ['Asked.', 20];
let server: TestServer;
let chats = 0;
beforeAll(async () => {
  server = await TestServer.start({
    env: { TURNLOG_WORKERS: '0', TURNLOG_MAX_MESSAGES: `${limit}`, TURNLOG_MAX_REQUEST_BYTES: '20000' },
  });
});
afterAll(() => server.close());

async function chatWith(messages: object[], redaction?: object, format?: 'anthropic') {
  const chat = server.client.conversation(`chat-${++chats}`);
  await chat.appendMessages({ messages, format });
  if (redaction) await chat.redact({ reason, ...redaction });
  return chat;
}

async function afterResend(chat: ConversationHandle, messages: object[], fields: object = {}) {
  await chat.resendMessages({ messages, ...fields });
  return storedMessages(chat);
}

async function expectRefused(chat: ConversationHandle, messages: object[], path: string) {
  const { revision } = await chat.getConversation();
  await expect(chat.resendMessages({ messages })).rejects.toMatchObject({
    code: 'revision_conflict',
    message: expect.stringMatching(/may repeat text that was erased from turn \d.*append or an edit/),
    facts: { path },
  });
  expect((await chat.getConversation()).revision).toBe(revision);
}

describe('a resend after a text was redacted', () => {
  const [asked, told] = [user('What is my code?'), assistant('4821.')];
  const pin = { text: '4821' };
  const dose = [user('How much do I take?'), assistant('Take 5 mg twice a day.')];

  it('keeps a new reply that a mark could stand for, wherever it comes', async () => {
    const masked = assistant('[redacted].');
    expect(await afterResend(await chatWith([asked, told], pin), dose)).toEqual(dose);
    expect(await afterResend(await chatWith([asked, told], pin), [asked, dose[1]])).toEqual([asked, dose[1]]);
    expect(await afterResend(await chatWith([asked, told], pin), [asked, told, ...dose])).toEqual([
      asked,
      masked,
      ...dose,
    ]);
    const rewound = await chatWith([asked, told], pin);
    await rewound.rewind({ toTurn: 0 });
    expect(await afterResend(rewound, dose)).toEqual(dose);
  });

  it('keeps a new question or reply that has all the words around a mark', async () => {
    const chat = await chatWith([user('My code is 4821.'), assistant('Your code is 4821.')], pin);
    const anew = [user('My code is forgotten.'), assistant('Your code is on the letter.')];
    expect(await afterResend(chat, anew)).toEqual(anew);
  });

  it('refuses a message that could be either, and takes it once it is recorded as the error says', async () => {
    const chat = await chatWith([asked, told], pin);
    const other = [user('And the code of the shed?'), assistant('5930.')];
    await expectRefused(chat, other, 'messages[1]');
    await expectRefused(chat, [asked, assistant('Sure.')], 'messages[1]');
    await chat.editTurn({ turn: 1, messages: other });
    expect(await afterResend(chat, [...other, ...dose])).toEqual([...other, ...dose]);
  });

  it.each([
    'My card 4821 was declined twice. Why?',
    'Hello! My card 4821 was declined.',
    'The card 4821 was declined.',
  ])('refuses an edit that still holds the redacted text: %s', async (edited) => {
    const chat = await chatWith([user('My card 4821 was declined.'), assistant('Sorry.')], pin);
    await expectRefused(chat, [user(edited)], 'messages[0]');
    expect(await afterResend(chat, [user('My card was declined.')])).toEqual([user('My card was declined.')]);
  });

  it('knows a copy that the client has trimmed, stripped of its reasoning or read masked', async () => {
    const thinking = { type: 'thinking', thinking: 'It is 4821.', signature: 'c2ln' };
    const reply = assistant([thinking, { type: 'text', text: '4821.\n' }]);
    for (const copy of [reply, assistant('4821.'), assistant('[redacted].\n')]) {
      const chat = await chatWith([asked, reply], pin, 'anthropic');
      const before = await storedMessages(chat);
      expect(await afterResend(chat, [asked, copy, dose[0]], { format: 'anthropic' })).toEqual([
        ...before,
        dose[0],
      ]);
    }
  });

  it('knows a copy from which the client has dropped a prefix', async () => {
    const decorated = [
      user('Context: the docs.\nMy code is 4821'),
      assistant('<think>Hm.</think>4821 it is.'),
    ];
    const chat = await chatWith(decorated, pin);
    const before = await storedMessages(chat);
    const bare = [user('My code is 4821'), assistant('4821 it is.'), dose[0]];
    expect(await afterResend(chat, bare)).toEqual([...before, dose[0]]);
  });

  it('masks the text in an old reply whose steps the client has merged', async () => {
    const steps = [
      { ...call('a'), content: 'Let me look.' },
      result('a', '4821'),
      assistant('Your code is 4821.'),
    ];
    const chat = await chatWith([asked, ...steps], pin);
    const merged = [asked, assistant('Let me look. Your code is 4821.'), ...dose];
    const expected = merged.with(1, assistant('Let me look. Your code is [redacted].'));
    expect(await afterResend(chat, merged)).toEqual(expected);
    expect(await afterResend(chat, [...merged, asked])).toEqual([...expected, asked]);
  });

  it('takes an edit of a turn before a masked one', async () => {
    expect(await afterResend(await chatWith([...chatter(1), asked, told], pin), dose)).toEqual(dose);
  });

  it('keeps a new result whose call has the id of a masked one', async () => {
    const turn = (question: string, json: string) => [
      user(question),
      call('look_up:0'),
      result('look_up:0', json),
    ];
    const [old, anew] = [
      turn('My code?', '{"code":"4821"}'),
      turn('My dose?', '{"dose":"5 mg twice a day"}'),
    ];
    const chat = await chatWith(old, pin);
    expect((await afterResend(chat, [...old, told]))[2]).toEqual(
      result('look_up:0', '{"code":"[redacted]"}'),
    );
    expect(await afterResend(chat, anew)).toEqual(anew);
    await chat.rewind({ toTurn: 0 });
    expect(await afterResend(chat, anew)).toEqual(anew);
  });

  it('does not take a question with another image for the masked one', async () => {
    const showing = (url: string) =>
      user([
        { type: 'text', text: 'Is this 4821?' },
        { type: 'image_url', image_url: { url } },
      ]);
    const chat = await chatWith([showing('https://example.com/1.png'), assistant('Yes.')], pin);
    await expectRefused(chat, [showing('https://example.com/2.png'), assistant('No.')], 'messages[0]');
  });

  it('masks the text in a system message that the app writes anew each day', async () => {
    const system = (day: number, code = '4821') => ({
      role: 'system',
      content: `It is ${day} May. The code is ${code}. Be kind.`,
    });
    const chat = await chatWith([system(1), asked], pin);
    for (const day of [12, 13, 13]) {
      await chat.resendMessages({ messages: [system(day), ...chatter(day - 11)] });
      expect((await chat.getConversation()).instructions).toBe(system(day, '[redacted]').content);
    }
    await chat.putConversation({ instructions: system(13, '5930').content });
    await chat.resendMessages({ messages: [system(14, '5930'), ...chatter(3)] });
    expect((await chat.getConversation()).instructions).toBe(system(14, '5930').content);
  });

  it('does not put a rewound result in the place of a new one with its id and size', async () => {
    const old = [user('Oslo 4821?'), call('c0'), result('c0', 'rain 4821'), assistant('Wet.')];
    const chat = await chatWith([...chatter(1), ...old], pin);
    await chat.rewind({ toTurn: 1 });
    const anew = [old[0], call('c0'), result('c0', 'sun 7310'), assistant('Dry and warm.')];
    await expectRefused(chat, [...chatter(1), ...anew], 'messages[4]');
  });

  it('knows a copy that was read between two redactions, and one of a reply that was cut short', async () => {
    const chat = await chatWith([asked, assistant('4821 or 77310.')], pin);
    await chat.redact({ reason, text: '77310' });
    const stored = await afterResend(chat, [asked, assistant('[redacted] or 77310.'), dose[0]]);
    expect(stored[1]).toEqual(assistant('[redacted] or [redacted].'));

    const stopped = await chatWith([asked]);
    await stopped.appendMessages({ messages: [assistant('It is 4821, and you')], finish: 'stopped' });
    await stopped.redact({ reason, ...pin });
    const cut = await afterResend(stopped, [asked, assistant('It is 4821, a'), dose[0]]);
    expect(cut[1]).toEqual(assistant('It is [redacted], and you'));
  });
});

describe('a resend after a turn was erased', () => {
  const erased = [user('My code is 4821.'), assistant('Noted.')];
  const turn2 = { turns: [2] };

  it('keeps a new question in its place, as from a client that no longer shows the turn', async () => {
    const messages = [...chatter(1), user('Something else.')];
    expect(await afterResend(await chatWith([...chatter(1), ...erased], turn2), messages)).toEqual(messages);
  });

  it('takes anything for it where the history goes on past it', async () => {
    const chat = await chatWith([...chatter(1), ...erased, ...chatter(1, 3)], turn2);
    const shown = [...chatter(1), user('My code is 4821. (edited)'), assistant('OK'), ...chatter(2, 3)];
    expect(await afterResend(chat, shown)).toEqual([...chatter(1), ...chatter(2, 3)]);
  });

  it('does not swallow a new question because its short reply is as long as the erased one', async () => {
    const chat = await chatWith([...chatter(1), ...erased], turn2);
    const anew = [user('Please close my account.'), assistant('Noted.')];
    await expectRefused(chat, [...chatter(1), ...anew, user('Next.')], 'messages[3]');
  });

  it('does not swallow a new turn because one result has the id and size of an erased one', async () => {
    const chat = await chatWith(
      [...chatter(1), user('Oslo?'), call('c0'), result('c0', 'rain'), erased[1]],
      turn2,
    );
    const anew = [
      user('And in Rome today?'),
      call('c0'),
      result('c0', 'sun'),
      assistant('It is sunny there.'),
    ];
    await expectRefused(chat, [...chatter(1), ...anew, user('Next.')], 'messages[3]');
  });

  it('does not bring it back where a later turn is left out and two masked replies read the same', async () => {
    const masked = assistant('It is [redacted].');
    const first = [erased[0], assistant('It is 77310.')];
    const chat = await chatWith([...first, user('Again?'), first[1], ...chatter(1, 3)], { text: '77310' });
    await chat.redact({ reason, turns: [1] });
    await expectRefused(chat, [erased[0], masked, ...chatter(2, 3)], 'messages[0]');
  });

  it('knows it by a long reply where the question was stored with documents and is resent bare', async () => {
    const reply = assistant('The code is on the back of the card, next to the date. '.repeat(4));
    const chat = await chatWith([...chatter(1), user('From the manual: … Where is my code?'), reply], turn2);
    const resent = [...chatter(1), user('Where is my code?'), reply, user('Next.')];
    expect(await afterResend(chat, resent)).toEqual([...chatter(1), user('Next.')]);
  });

  it('never stores a reply to it that has another shape, since that may be the erased one', async () => {
    const chat = await chatWith(
      [...chatter(1), erased[0], assistant('<think>Hm.</think>4821 it is.')],
      turn2,
    );
    const stripped = [...chatter(1), erased[0], assistant('4821 it is.')];
    await expectRefused(chat, stripped, 'messages[3]');
    expect(await afterResend(chat, [...stripped, user('Next.')])).toEqual([...chatter(1), user('Next.')]);
  });

  it('leaves erased instructions erased when only their date changes, and takes others as new', async () => {
    const system = (content: string) => ({ role: 'system', content });
    const chat = await chatWith([system('It is 9 May. The code is 4821.'), ...chatter(1)], { turns: [0] });
    const instructionsAfter = async (content: string) => {
      await chat.resendMessages({ messages: [system(content), ...chatter(2)] });
      return (await chat.getConversation()).instructions;
    };
    expect(await instructionsAfter('It is 10 May. The code is 4821.')).toBeUndefined();
    expect(await instructionsAfter('Be brief.')).toBe('Be brief.');
  });

  it('refuses its copy once the turn is rewound too', async () => {
    const chat = await chatWith([...chatter(1), ...erased], turn2);
    await chat.rewind({ toTurn: 1 });
    await expectRefused(chat, [...chatter(1), ...erased, user('Next.')], 'messages[2]');
    expect(await afterResend(chat, chatter(2))).toEqual(chatter(2));
  });
});

describe('a history that has outgrown the limit', () => {
  it('goes on as the error says, and loses nothing', async () => {
    const chat = await chatWith(chatter(10));
    await expect(chat.resendMessages({ messages: chatter(11) })).rejects.toMatchObject({
      code: 'too_large',
      message: expect.stringContaining('Send only the newest, beginning with a user message that is stored'),
    });
    for (const turns of [11, 12, 20])
      expect(await afterResend(chat, chatter(turns).slice(-limit))).toEqual(chatter(turns));
    const edited = [...chatter(18), user('Reworded.')];
    expect(await afterResend(chat, edited.slice(-5))).toEqual(edited);
  });

  it('is not replaced by the second half of a resend that was split', async () => {
    const chat = await chatWith(chatter(10));
    await expect(chat.resendMessages({ messages: chatter(2, 11) })).rejects.toThrow(
      'would replace the whole',
    );
    expect(await storedMessages(chat)).toEqual(chatter(10));
    expect(await afterResend(chat, chatter(2, 11), { expectedHistoryRevision: 1 })).toEqual(chatter(2, 11));
  });

  it('is never told to split a request that replaces what is stored', async () => {
    const chat = await chatWith(chatter(1));
    const adviceOf = (refused: Promise<unknown>) => refused.catch(({ message }) => message);
    const [many, huge] = [chatter(11), [user('x'.repeat(20_000))]];
    expect(await adviceOf(chat.appendMessages({ messages: many }))).toContain('several requests');
    for (const messages of [many, huge]) {
      for (const refused of [chat.resendMessages({ messages }), chat.editTurn({ turn: 1, messages })])
        expect(await adviceOf(refused)).toMatch(/^(?!.*(several|in parts)).*raise TURNLOG_MAX_/);
    }
  });
});

it('regenerates at an earlier question, and keeps the tool calls that the client has pruned', async () => {
  const first = [user('Weather?'), call('a'), result('a', 'Sun.'), assistant('Sunny.')];
  const chat = await chatWith([...first, ...chatter(2, 2)]);
  const messages = [first[0], first[3], chatter(1, 2)[0]];
  expect(await afterResend(chat, messages)).toEqual([...first, ...chatter(2, 2)]);
  expect(await afterResend(chat, messages, { regenerate: true })).toEqual([...first, messages[2]]);
});
