import { expect, it } from 'vitest';
import { AgentTools, type ConversationHandle } from '#client';
import {
  assistant,
  call,
  chatter,
  onEveryStore,
  onOneStore,
  result,
  storedMessages,
  type Suite,
  user,
} from '../e2e/fixtures.js';
import { forkOf, holding, holds, messageIdsOf, reason, secret, withSecret } from './fixtures.js';

const redactions = [{ text: secret }, { turns: [2] }];

/** A root, its fork, a fork of that, and a second fork of the root. */
async function family(suite: Suite) {
  const root = await withSecret(suite.chat());
  await root.addPin({ text: `The code is ${secret}.`, sourceTurn: 2 });
  const middle = await forkOf(suite, root, { toTurn: 9 });
  return {
    root,
    middle,
    leaf: await forkOf(suite, middle),
    sibling: await forkOf(suite, root, { toTurn: 2 }),
  };
}

/** Reads a turn with the memory tools, and appends the result as a turn of its own. */
async function quote({ server }: Suite, from: ConversationHandle, turn: number, into = from) {
  const tools = new AgentTools(server.client, { conversationId: from.conversationId });
  const { text } = await tools.run('memory_read', { turn });
  expect(text).toContain(secret);
  await into.appendMessages({ messages: [user('Look it up.'), call('read'), result('read', text)] });
}

onEveryStore('a redaction in a family', (suite) => {
  for (const redaction of redactions) {
    it.each(['root', 'middle', 'leaf', 'sibling'] as const)(
      `of ${Object.keys(redaction)[0]} reaches every copy from the %s`,
      async (name) => {
        const members = await family(suite);
        const all = Object.values(members);
        expect(await holding(all)).toEqual([true, true, true, true]);
        const { erased, redactedTurns } = await members[name].redact({ ...redaction, reason });
        expect(await holding(all)).toEqual([false, false, false, false]);
        expect({ redactedTurns, pins: erased.pins }).toEqual({ redactedTurns: [2], pins: 4 });
        for (const chat of all) expect(await chat.verify()).toMatchObject({ ok: true });
      },
    );

    it.each(['root', 'leaf'] as const)(
      `of ${Object.keys(redaction)[0]} from the %s passes a fork that was deleted`,
      async (name) => {
        const { middle, ...others } = await family(suite);
        await middle.deleteConversation();
        await suite.server.restart();
        await others[name].redact({ ...redaction, reason });
        expect(await holding(Object.values(others))).toEqual([false, false, false]);
      },
    );
  }
});

onOneStore('a redaction in a family', (suite) => {
  it.each(redactions)('of %o reaches between forks whose root was deleted', async (redaction) => {
    const { root, ...others } = await family(suite);
    await root.deleteConversation();
    await others.sibling.redact({ ...redaction, reason });
    expect(await holding(Object.values(others))).toEqual([false, false, false]);
  });

  it.each(redactions)('of %o reaches a copy of what was since edited or rewound', async (redaction) => {
    const { root, middle, leaf, sibling } = await family(suite);
    await root.editTurn({ turn: 2, messages: [user('Nothing.'), assistant('Fine.')] });
    await middle.rewind({ toTurn: 1 });
    await root.redact({ ...redaction, reason });
    expect(await holding([root, middle, leaf, sibling])).toEqual([false, false, false, false]);
  });

  it('leaves the turns that came after the fork, though they have the same number or text', async () => {
    const source = await withSecret(suite.chat());
    const fork = await forkOf(suite, source, { toTurn: 1 });
    await fork.appendMessages({ messages: [user(`My own ${secret}.`)] });
    const before = await fork.getConversation();
    await source.redact({ text: secret, reason });
    await source.redact({ turns: [2], reason });
    expect(await fork.getConversation()).toEqual(before);
  });

  it('takes another reply with the question that it answers, and spares instructions that were replaced', async () => {
    const source = await withSecret(suite.chat());
    await source.putConversation({ instructions: `The key is ${secret}.` });
    const [toMessageId] = await messageIdsOf(source, 2);
    const fork = await forkOf(suite, source, { toMessageId });
    await fork.appendMessages({ messages: [assistant(`So ${secret} it is.`)] });
    await fork.putConversation({ instructions: 'Be brief.' });
    await source.redact({ turns: [0, 2], reason });
    expect(await holds(fork)).toBe(false);
    expect((await fork.getConversation()).instructions).toBe('Be brief.');
  });

  it('masks copied metadata and pins that have no turn', async () => {
    const source = await withSecret(suite.chat());
    await source.putConversation({ metadata: { code: secret } });
    await source.addPin({ text: `Remember ${secret}.` });
    const fork = await forkOf(suite, source);
    await fork.redact({ text: secret, reason });
    expect(await holds(source)).toBe(false);
    expect((await source.listPins()).pins).toMatchObject([{ text: 'Remember [redacted].' }]);
  });

  it.each(redactions)('of %o reaches a summary that outlived its expired turns', async (redaction) => {
    const source = await withSecret(suite.chat());
    await source.putConversation({ settings: { retention: { maxTurns: 3, keepSummaries: true } } });
    await expect.poll(async () => JSON.stringify(await storedMessages(source))).not.toContain(secret);
    const fork = await forkOf(suite, await forkOf(suite, source));
    expect(await holds(fork)).toBe(true);
    await source.redact({ ...redaction, reason });
    expect(await holds(fork)).toBe(false);
  });

  it.each(redactions)(
    'of %o reaches what the memory tools quoted, before the fork and after',
    async (redaction) => {
      const source = await withSecret(suite.chat());
      await quote(suite, source, 2);
      const fork = await forkOf(suite, source);
      await quote(suite, fork, 2);
      await source.redact({ ...redaction, reason });
      expect(await holds(fork)).toBe(false);
    },
  );

  it('finds a quote that names a deleted source', async () => {
    const source = await withSecret(suite.chat());
    await quote(suite, source, 2);
    const fork = await forkOf(suite, source);
    await source.deleteConversation();
    await fork.redact({ turns: [2], reason });
    expect(await holds(fork)).toBe(false);
  });

  it("reaches a quote in the fork of the user's other conversation", async () => {
    const told = await withSecret(suite.chat(), { userId: 'ida' });
    const other = suite.chat();
    await other.appendMessages({ userId: 'ida', messages: chatter(1) });
    await quote(suite, told, 2, other);
    const fork = await forkOf(suite, other);
    await fork.putConversation({ userId: null });
    await told.redact({ turns: [2], reason });
    expect(await holding([other, fork])).toEqual([false, false]);
  });
});
