import { describe, expect, it, vi } from 'vitest';
import { assistant, chatter, faultyChain, promptText, rule, storedMessages, user } from '../e2e/fixtures.js';
import { storeKinds } from '../support/stores.js';
import { freshStore, open, patiently, scriptedSummarizer, startApp } from './fixtures.js';

describe.each(storeKinds())('two processes that embed Turnlog on $name', (kind) => {
  /** Both at once on an empty store, so that they race to make its tables. */
  async function startBoth() {
    const { model, summarizer } = await scriptedSummarizer();
    const options = { ...(await freshStore(kind)), summarizer };
    const apps = await Promise.all([startApp(options), startApp(options)]);
    const both = (id: string) => [apps[0].conversation(id), apps[1].conversation(id)] as const;
    return { model, options, apps, both };
  }

  it('keep each acknowledged append once and in order, though one is killed', async () => {
    const { options, apps, both } = await startBoth();
    const pair = (writer: number, count: number) => [
      user(`${writer} ${count} \0é`),
      assistant(`${writer} ${count}`),
    ];
    const append = (writer: number, app = writer % 2) =>
      both('chat')[app]!.appendMessages({
        messages: pair(writer, counts[writer]!),
        idempotencyKey: `${writer} ${counts[writer]}`,
      });
    const counts = [0, 0, 0, 0, 0, 0];
    await Promise.all(
      counts.map(async (_, writer) => {
        for (; counts[writer]! < 20; counts[writer]!++) {
          if (writer === 0 && counts[0] === 10) setImmediate(() => void apps[0].kill());
          // What the killed process left unanswered may be stored, and goes to the other under the same key.
          await append(writer).catch((error) => (error.code ? Promise.reject(error) : append(writer, 1)));
        }
      }),
    );

    const chat = (await open({ ...options, background: false })).conversation('chat');
    const stored = await storedMessages(chat);
    for (const writer of counts.keys()) {
      const own = stored.filter(({ content }) => String(content).startsWith(`${writer} `));
      expect(own).toEqual(Array.from({ length: 20 }, (_, count) => pair(writer, count)).flat());
    }
    expect(await chat.verify()).toMatchObject({ ok: true });
  });

  it('keep the other five promises', async () => {
    const { model, both } = await startBoth();

    // Calls never wait for the summarizer, and each prompt fits and holds what the other process wrote.
    model.always('held');
    const chats = both('growing');
    await chats[0].putConversation({
      instructions: 'Be brief.',
      settings: { leafTurns: 4, rollUpInputs: 2, keepTurns: 1 },
    });
    await chats[1].addPin({ text: rule });
    const prompts = [];
    for (let turn = 1; turn <= 17; turn++) {
      if (turn === 9) await model.called();
      const [question, answer] = chatter(1, turn);
      await chats[turn % 2]!.appendMessages({ messages: [question!] });
      const other = chats[1 - (turn % 2)]!;
      const prompt = await other.buildContext({ budget: 200 });
      await other.appendMessages({ messages: [answer!] });
      expect(prompt.tokens).toBeLessThanOrEqual(200);
      expect(JSON.stringify(prompt.messages)).toMatch(new RegExp(`Be brief.*${rule}.*Question ${turn}:`));
      prompts.push(prompt);
    }
    await expect(chats[0].buildContext({ budget: 10 })).rejects.toMatchObject({ code: 'budget_too_small' });
    model.always('works').release();
    await vi.waitFor(
      async () => expect((await chats[1].listSummaries()).summaries).toHaveLength(7),
      patiently,
    );
    expect(model.calls).toHaveLength(7);

    // Each replays the prompts of both, and a past state.
    for (const chat of chats) {
      for (const { receipt, messages } of prompts)
        expect(await chat.getReceipt({ receiptId: receipt.receiptId })).toMatchObject({
          exact: true,
          messages,
        });
      expect((await chat.listTurns({ atRevision: prompts[4]!.receipt.revision })).turns).toHaveLength(5);
    }

    // What one invalidates or erases is gone from the other's next prompt, though it had that in its cache.
    const shared = both('shared');
    const chain = await faultyChain(shared[0]);
    await shared[0].appendMessages({ messages: [user('The codes are QX-550 and QX-551.')] });
    for (const [index, chat] of shared.entries()) {
      const [other, { summaryId }, code] = [shared[1 - index]!, chain[2 - index]!, `QX-55${index}`];
      const { messages, receipt } = await other.buildContext({ budget: 600 });
      const reads = () =>
        Promise.all([
          other.getReceipt({ receiptId: receipt.receiptId }),
          other.searchConversation({ query: 'codes' }),
          other.listTurns({ atRevision: receipt.revision }),
          promptText(other),
        ]);
      expect(JSON.stringify(messages)).toContain(summaryId);
      for (const read of await reads()) expect(JSON.stringify(read)).toContain(code);
      await chat.invalidateSummary({ summaryId, reason: 'It is wrong.' });
      expect(await promptText(other)).not.toContain(summaryId);
      await chat.redact({ text: code, reason: 'The user asked.' });
      expect(JSON.stringify(await reads())).not.toContain(code);
      expect(await other.verify()).toMatchObject({ ok: true });
    }
    await shared[1].deleteConversation();
    await expect(promptText(shared[0])).rejects.toMatchObject({ code: 'not_found' });
  });
});
