import { expect, test } from 'vitest';
import { chatter, toolCalls, user } from '../e2e/fixtures.js';
import { eventually, expectCount, expectNoText, expectText, useBrowser } from './browser.js';
import { useServer } from './fixtures.js';

const server = useServer();
const open = useBrowser();

const finding = 'The vault opens with code 4471.';
const numberOf = (messageId?: string) => messageId!.split('_').at(-1);

/** Turn 3 has 120 calls, and turn 4 is the latest. */
async function longTurn(conversationId: string) {
  const chat = server.chat(conversationId);
  await chat.putConversation({ settings: { leafTokens: 100, budget: 1500 } });
  const calls = toolCalls(1, 120, (n) => (n === 3 ? finding : `Checked part ${n}.`));
  await chat.appendMessages({ messages: [...chatter(2), user('Fix the build.'), ...calls, user('Go on.')] });
  const { summaries } = await chat.compact({ wait: true });
  const [, second] = summaries.filter(({ firstMessageId }) => firstMessageId);
  const range = `messages ${numberOf(second.firstMessageId)}–${numberOf(second.lastMessageId)} of turn 3`;
  return { chat, second, range, leaf: summaries.at(-1)! };
}

test("a long turn's spans have a tree of their own, and each shows only its messages", async () => {
  const { second, range, leaf } = await longTurn('tree');
  const tab = await open(server, { conversation: 'tree', view: 'summaries', summary: leaf.summaryId });
  await expectCount(tab.region('Summary tree').getByRole('link'), 1);
  await expectText(tab.region('Span summaries'), 'showing spans 1–59');

  await tab.region('Summary tree').getByRole('link').focus();
  const focused = tab.region('Span summaries').locator(':focus');
  for (const kind of ['Roll-up', 'Roll-up', 'Span']) {
    const before = await focused.allInnerTexts();
    await tab.page.keyboard.press('ArrowDown');
    // Two steps reach the same kind, so the kind alone does not show that the focus has moved.
    await eventually(() => focused.allInnerTexts()).not.toEqual(before);
    await expectText(focused, kind);
    await expectText(
      tab.region('Selected summary').getByRole('heading', { level: 2 }),
      `${kind} of messages`,
    );
  }
  await tab.page.keyboard.press('ArrowRight');
  await expectText(tab.region('Selected summary'), `Span of ${range}`, second.summaryId);
  await expectText(tab.region('Source messages'), finding, 'Checked part 4.');
  await expectNoText(tab.region('Source messages'), 'Checked part 5.');
  await tab.expectAccessible();
});

test('"why" names the span that dropped a phrase, and repairs it', async () => {
  const { chat, second, range } = await longTurn('why');
  const { summaryId } = second;
  await chat.repairSummary({ summaryId, reason: 'Too long.', text: 'Two files were read.', wait: true });
  const tab = await open(server, { conversation: 'why', view: 'why', text: finding });
  await expectText(tab.region('Finding'), 'A summary dropped it', `summary of ${range}`);
  await tab.button('Repair the summary').click();
  await expectText(tab.region('Repair'), 'Repair succeeded', `Span of ${range}`, 'Leaf of turns 1–3');
  expect((await chat.getSummary({ summaryId })).text).toContain(finding);
});

test('a prompt links to the span summaries that it holds', async () => {
  const chat = server.chat('prompt');
  await chat.putConversation({ settings: { leafTokens: 100, budget: 1500 } });
  await chat.appendMessages({ messages: [user('Fix the build.'), ...toolCalls(1, 120)] });
  await chat.compact({ wait: true });
  const { receipt } = await chat.buildContext({});
  const part = receipt.parts.find(({ kind }) => kind === 'summary')!;
  const range = `messages ${numberOf(part.firstMessageId)}–${numberOf(part.lastMessageId)} of turn 1`;
  const tab = await open(server, { conversation: 'prompt', view: 'prompts', receipt: receipt.receiptId! });
  await tab.link(new RegExp(`Summary r1 of ${range}`)).click();
  await expectText(tab.region('Selected summary'), range, part.summaryId!, 'carried revision 1');

  await tab.go({ conversation: 'prompt', view: 'prompts' });
  const counts = tab.region('hybrid').getByRole('definition');
  await eventually(() => counts.allInnerTexts()).toEqual(['1', '0', '0']);
});
