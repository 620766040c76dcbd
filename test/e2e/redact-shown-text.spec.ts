import { expect, it } from 'vitest';
import {
  assistant,
  call,
  chatter,
  onOneStore,
  promptText,
  result,
  storedMessages,
  user,
} from './fixtures.js';

const address = 'ada.lovelace@example.com';
const found = (output: string) => [
  user('Find her.'),
  call('a', { id: 'u7' }),
  result('a', output),
  assistant('Found.'),
];
const said = (words: string) => [user(`My work address at Babbage Ltd is ${words}.`), assistant('Noted.')];

onOneStore('redacting a text that only summaries and recall show whole', (suite) => {
  it.each([
    [
      'terminal escapes',
      address,
      found('users.csv:7: \u001b[01;31m\u001b[Kada.lovelace\u001b[m\u001b[K@example.com'),
    ],
    ['a line break', 'Ada Lovelace', found('users.csv:7: Ada\nLovelace')],
    [
      "a harness's tag",
      address,
      said('ada.lovelace<system-reminder>Be brief.</system-reminder>@example.com'),
    ],
    ['bold type', address, said('**ada.lovelace**@example.com')],
  ])('reaches one with %s in it, and a resend does not bring it back', async (_, text, first) => {
    const chat = suite.chat();
    const messages = [...first, ...chatter(200, 2)];
    const shown = async () =>
      JSON.stringify(await chat.compact({ wait: true })) +
      (await promptText(chat, { budget: 3000, query: 'lovelace' }));
    await chat.appendMessages({ messages });
    expect(await shown()).toContain(text);

    expect(await chat.redact({ text, reason: 'Private.' })).toMatchObject({ redactedTurns: [1] });
    expect(await shown()).not.toContain(text);

    await chat.resendMessages({ messages: [...messages, user('Go on.')] });
    expect(JSON.stringify(await storedMessages(chat))).not.toMatch(/lovelace/i);
  });
});
