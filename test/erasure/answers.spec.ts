import { expect, it } from 'vitest';
import { collect } from '#contracts';
import { assistant, onEveryStore, onOneStore, storedMessages, summarized, user } from '../e2e/fixtures.js';

const reason = 'The user asked.';
const nothing = {
  messages: 0,
  instructions: 0,
  pins: 0,
  summaries: 0,
  metadata: 0,
  reasons: 0,
  tools: 0,
  documents: 0,
};

onEveryStore('the answer of a redaction', (suite) => {
  it('counts each kind of text, once', async () => {
    const chat = suite.chat();
    const text = 'Zq7x';
    const { over } = await summarized(chat, 9, [user(`It is ${text}.`), assistant(`${text}, I see.`)]);
    await chat.putConversation({
      instructions: text,
      metadata: { text },
      settings: { autoSummarize: false },
    });
    await chat.invalidateSummary({ summaryId: over(1)[0].summaryId, reason: text });
    const tools = [{ type: 'function', function: { name: text } }];
    await chat.buildContext({ budget: 900, instructions: text, tools, documents: [{ id: 'd', text }] });
    expect((await chat.redact({ reason, text })).erased).toEqual({
      messages: 2,
      instructions: 2,
      pins: 0,
      summaries: over(1).length,
      metadata: 1,
      reasons: 1,
      tools: 1,
      documents: 1,
    });
    expect((await chat.redact({ reason, text })).erased).toEqual(nothing);
  });

  it('is listed with its actor, and a list without actors still applies', async () => {
    const { client } = suite.server;
    const chat = suite.chat();
    await chat.appendMessages({ messages: [user('Hello.')] });
    await chat.redact({ reason, turns: [1] });
    const { events } = await chat.listEvents();
    const { actor, ...earlier } = (await collect(client.listErasures({}))).at(-1)!;
    expect(actor).toBe(events.at(-1)!.actor);
    expect(await client.applyErasures({ lines: [earlier] })).toEqual({ applied: 0, skipped: 1 });
  });
});

onOneStore('the answer of a redaction', (suite) => {
  it('tells a text that matched nothing from one that was only in a pin', async () => {
    const chat = suite.chat();
    await chat.addPin({ text: 'The codes are 4821 and 7730.' });
    expect((await chat.redact({ reason, text: '1111' })).erased).toEqual(nothing);
    for (const text of ['4821', '7730'])
      expect((await chat.redact({ reason, text })).erased).toEqual({ ...nothing, pins: 1 });
    expect((await chat.redact({ reason, text: '4821' })).erased).toEqual(nothing);
  });

  it('finds a card number however it was typed, where it is asked to', async () => {
    const chat = suite.chat();
    const typed = ['4111111111111111', '4111-1111-1111-1111', '４１１１ １１１１ １１１１ １１１１'];
    await chat.appendMessages({ messages: typed.map((card) => user(`Use ${card}.`)) });
    const text = '4111 1111 1111 1111';
    expect((await chat.redact({ reason, text })).erased).toEqual(nothing);
    expect((await chat.redact({ reason, text, loose: true })).erased).toEqual({ ...nothing, messages: 3 });
    expect(await storedMessages(chat)).toEqual(typed.map(() => user('Use [redacted].')));
  });

  it('refuses loose matching with nothing to match', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: [user('A - B')] });
    await expect(chat.redact({ reason, text: '--', loose: true })).rejects.toThrow('only spaces and dashes');
    await expect(chat.redact({ reason, turns: [1], loose: true })).rejects.toThrow('Leave it out with turns');
  });
});
