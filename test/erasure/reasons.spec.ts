import { expect, it } from 'vitest';
import type { ConversationHandle } from '#client';
import { assistant, onOneStore, user } from '../e2e/fixtures.js';

async function reasonsIn(chat: ConversationHandle) {
  const { events } = await chat.listEvents();
  return events.filter(({ type }) => type === 'ContentErased').map(({ data }: any) => data.content.reason);
}

onOneStore('the reason of a redaction', (suite) => {
  it('loses what it quotes of any version, tool call, pin or document of the turn', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: [user('I met Okafor.'), assistant('Noted.')] });
    const call = { id: 'c1', type: 'function', function: { name: 'find', arguments: '{"pin":90210}' } };
    await chat.editTurn({
      turn: 1,
      messages: [
        user('The code is kumquat.'),
        { role: 'assistant', content: null, tool_calls: [call] },
        { role: 'tool', tool_call_id: 'c1', content: `${'Filler. '.repeat(5000)}\u001b[31mlo\u001b[0mquat` },
      ],
    });
    await chat.addPin({ text: 'Diabetic.', sourceTurn: 1 });
    await chat.buildContext({ budget: 20_000, documents: [{ id: 'd', text: 'Salary slip.' }] });
    await chat.appendMessages({ messages: [user('My ticket is 88.')] });

    const secrets = ['okafor', 'kumquat', '90210', 'loquat', 'diabetic', 'salary'];
    const reasonWith = (words: string[]) => `User ticket 88, ${words.join(', content ')}.`;
    await chat.redact({ turns: [1], reason: reasonWith(secrets) });
    expect(await reasonsIn(chat)).toEqual([reasonWith(secrets.map(() => '[redacted]'))]);
    expect((await chat.verify()).ok).toBe(true);
  });

  it('reaches a fork masked, also for a turn that the fork never had', async () => {
    const [chat, fork] = [suite.chat(), suite.chat()];
    await chat.appendMessages({ messages: [user('Kumquat.'), assistant('Yes.'), user('Loquat.')] });
    await chat.forkConversation({ forkId: fork.conversationId, toTurn: 1 });
    await fork.appendMessages({ messages: [assistant('Medlar.')] });
    await chat.redact({ turns: [1, 2], reason: 'Saw kumquat, saw loquat, saw medlar' });
    expect(await reasonsIn(fork)).toEqual(['Saw [redacted], saw [redacted], saw [redacted]']);
  });

  it('loses other spellings of a text that is redacted exactly', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: [user('It is AB 1234.')] });
    await chat.redact({ text: 'AB 1234', reason: 'Plate ab-1234' });
    expect(await reasonsIn(chat)).toEqual(['Plate [redacted]']);
  });
});
