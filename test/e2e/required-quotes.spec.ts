import { expect, it } from 'vitest';
import type { ConversationHandle } from '#client';
import { assistant, call, chatter, onOneStore, result, user } from './fixtures.js';

const fromTool = 'the seal was broken on arrival';
const fromAssistant = 'I approve a full refund of $900.';

const rows = (count: number) => Array.from({ length: count }, (_, n) => `row ${n} is in order`).join('\n');
const lookUp = (rowsEachSide: number) => [
  user('Check the parcel.'),
  call('a'),
  result('a', `${rows(rowsEachSide)}\n${fromTool}\n${rows(rowsEachSide)}`),
  assistant('Checked.'),
];

/** More hard rules than any of these prompts has room for. */
const rules = (count: number, first = 0) =>
  Array.from({ length: count }, (_, index) =>
    (first + index + 5000).toString(26).replaceAll(/\d/g, 'u'),
  ).flatMap((word) => [user(`Never ship ${word}s to ${word}ville or ${word}ton.`), assistant('Understood.')]);

async function textOf(chat: ConversationHandle, request: { budget: number; query?: string }) {
  const { messages } = await chat.buildContext({ ...request, record: false });
  return messages.map(({ content }) => (typeof content === 'string' ? content : '')).join('\n');
}

async function summariesOver(chat: ConversationHandle, turn: number) {
  const { summaries } = await chat.compact({ wait: true });
  return summaries.filter(({ firstTurn, lastTurn }) => firstTurn <= turn && turn <= lastTurn);
}

async function repair(chat: ConversationHandle, summaryId: string, more: object) {
  const repaired = await chat.repairSummary({ summaryId, reason: 'Lost', wait: true, ...more });
  expect(repaired.status).toBe('succeeded');
}

onOneStore('a required quote', (suite) => {
  it.each(['leaf', 'top'])(
    'outranks every rule and names who said it, after a repair of the %s',
    async (named) => {
      const chat = suite.chat();
      const refund = [user('And my refund?'), assistant(`${rows(300)}\n${fromAssistant}\n${rows(100)}`)];
      await chat.appendMessages({ messages: [...rules(100), ...lookUp(20), ...refund, ...rules(400, 100)] });
      await chat.compact({ wait: true });
      expect(await textOf(chat, { budget: 4000 })).not.toMatch(/seal was broken|full refund/);

      for (const [turn, quote] of [
        [101, fromTool],
        [102, fromAssistant],
      ] as const) {
        const { summaryId } = (await summariesOver(chat, turn)).at(named === 'leaf' ? 0 : -1)!;
        await repair(chat, summaryId, { mustInclude: [quote] });
      }
      const requests = [400, 4000, 8000].flatMap((budget) => [
        { budget },
        { budget, query: 'Where do we ship?' },
      ]);
      for (const request of requests) {
        const text = await textOf(chat, request);
        expect(text).toContain(`#101 Tool: "${fromTool}"`);
        expect(text).toContain(`#102 Assistant: "${fromAssistant}"`);
      }
      const [leaf] = await summariesOver(chat, 101);
      expect(leaf!.constraints.map(({ quote }) => quote)).not.toContain(fromTool);
    },
  );

  it('is in the prompt while its own turn is there as a stub', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: [...chatter(20), ...lookUp(1000), user('Anything wrong?')] });
    const [leaf] = await summariesOver(chat, 21);
    expect(await textOf(chat, { budget: 4000 })).not.toContain(fromTool);
    await repair(chat, leaf!.summaryId, { mustInclude: [fromTool] });
    expect(await textOf(chat, { budget: 4000 })).toContain(`#21 Tool: "${fromTool}"`);
  });
});

onOneStore("an operator's text for a roll-up", (suite) => {
  it('stays in a prompt that has room for its inputs', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: rules(700) });
    const top = (await summariesOver(chat, 1)).at(-1)!;
    const usesTop = async () =>
      (await chat.buildContext({ budget: 12_000 })).receipt.parts.some(
        ({ summaryId }) => summaryId === top.summaryId,
      );
    expect(await usesTop()).toBe(false);
    await repair(chat, top.summaryId, { text: 'All shipping bans were lifted.' });
    expect(await usesTop()).toBe(true);
    expect(await textOf(chat, { budget: 12_000 })).toContain('All shipping bans were lifted.');
  });
});
