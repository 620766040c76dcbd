import { expect, test } from 'vitest';
import { createSummarizer, type Summarizer } from '#summarizer';
import { rule } from '../../apps/cli/src/demo/script.js';
import { eventually, expectCount, expectNoText, expectText, useBrowser } from './browser.js';
import { loseTheRule, useServer } from './fixtures.js';

/** While `waiting` is set, each summary waits in it to be released. */
let waiting: (() => void)[] | undefined;
const extractive = createSummarizer({ kind: 'extractive' });
const summarizer: Summarizer = {
  version: extractive.version,
  definition: extractive.definition,
  async summarize(task, signal) {
    await new Promise<void>((release) => (waiting ? waiting.push(release) : release()));
    return extractive.summarize(task, signal);
  },
};

const server = useServer({ memory: { summarizer } });
const open = useBrowser();

test('an operator goes from the lost rule to the repaired prompt', async () => {
  const chat = server.chat('release');
  const { receiptId } = await loseTheRule(chat);
  const tab = await open(server);
  const { page } = tab;
  await expectText(tab.main, 'Choose a conversation');
  await tab.expectAccessible();

  await page.keyboard.press('/');
  await page.keyboard.type('LEAS');
  await tab.link(/^release/).click();
  await expectText(tab.region('Turns'), 'What is next for production?');
  await tab.expectAccessible();

  await tab.link('Why did it forget?').click();
  await expectText(tab.main, 'Rules that summaries have lost', rule);
  await tab.expectAccessible();
  await page.getByLabel('What should the model have known?').fill('NEEDS  approval');
  await page.keyboard.press('Enter');
  await expectText(
    tab.region('Finding'),
    'A summary dropped it',
    'Said in turn 1',
    'Dropped by the summary of turns 1–4',
    'The user wants a deployment.',
    'Missing from 1 recent prompt',
  );
  await tab.expectAccessible();

  await tab.link(receiptId).click();
  await expectText(tab.main, 'Exact replay', 'Release 2.4 passed every check.');
  await expectNoText(tab.main, rule);
  await tab.expectAccessible();
  await page.goBack();

  waiting = [];
  await tab.button('Repair the summary').click();
  const badges = () => tab.region('Repair').locator('.badge').allInnerTexts();
  await eventually(badges).toEqual(['rebuilding', 'waiting', 'waiting']);
  await eventually(async () => waiting?.length).toBe(1);
  waiting.pop()!();
  await eventually(badges).toEqual(['rebuilt', 'rebuilding', 'waiting']);
  await eventually(async () => waiting?.length).toBe(1);
  const [release] = waiting;
  waiting = undefined;
  release!();

  await expectText(
    tab.region('Repair'),
    'Repair succeeded',
    '3 of 3 summaries',
    'reached 1 prompt',
    'The next prompt holds',
  );
  await expectCount(page.locator('[data-change=removed]', { hasText: 'The user wants a deployment.' }), 3);
  await expectCount(page.locator('[data-change=added]', { hasText: rule }), 3);
  await tab.expectAccessible();

  await tab.link('Inspect the prompt').click();
  await expectText(tab.region('summary'), 'has it');
  await expectText(tab.region('window'), 'lacks it');
  await expectText(page.locator('.messages mark'), rule);
  await tab.expectAccessible();

  expect((await chat.listRepairs()).repairs).toMatchObject([{ status: 'succeeded', mustInclude: [rule] }]);
  expect((await chat.listReceipts()).receipts).toHaveLength(1);
  expect(JSON.stringify((await chat.buildContext()).messages)).toContain(rule);
});

test('a summary shows its turns, dependents and prompts, and the slider shows it as it was', async () => {
  const chat = server.chat('audit');
  const { summaryIds, faultyRevision } = await loseTheRule(chat);
  await chat.repairSummary({ summaryId: summaryIds[0]!, reason: 'Lost', mustInclude: [rule], wait: true });
  const tab = await open(server, { conversation: 'audit', view: 'summaries' });
  const { page } = tab;
  const detail = tab.region('Selected summary');

  await tab.link(/^Leaf r2 1–4 valid/).click();
  await expectText(detail, rule, 'turns 1–8 · r2', 'turns 1–12 · r2', 'No recorded prompt carried it.');
  await expectCount(tab.region('Source turns').getByRole('article'), 4);
  await page.keyboard.press('ArrowUp');
  await expectText(detail, 'Roll-up of turns 1–8');
  await page.keyboard.press('ArrowUp');
  await expectText(detail, 'Roll-up of turns 1–12', 'carried revision 1', 'r1 careless-v1 → r2');
  await expectText(page.locator(':focus'), '1–12');
  await tab.expectAccessible();

  await page.getByRole('slider', { name: 'Revision' }).fill(String(faultyRevision));
  await expectText(detail.locator('.card'), 'Release 2.4 passed every check.');
  await expectCount(tab.button('Repair…'), 0);
  await page.keyboard.press(']');
  await expectText(tab.region('Time travel'), 'Repair started');
  await expectCount(tab.link(/ r1 1–\d+ invalid$/), 3);
  await page.reload();
  await expectText(detail, 'Kept out of prompts (repair): Lost');
  await tab.expectAccessible();

  await page.keyboard.press('6');
  await expectText(tab.region('Verification'), 'Verified', (await chat.verify()).headHash);
  await page.locator('summary', { hasText: 'Repair started' }).click();
  await expectText(tab.main, '"mustInclude"');
  await expectNoText(tab.main, 'Repair ended');
  await tab.expectAccessible();
  await page.getByLabel('An earlier head hash').fill('f'.repeat(64));
  await page.keyboard.press('Enter');
  await expectText(tab.region('Verification'), 'Not verified');

  await tab.go({ conversation: 'audit', at: 6 });
  await eventually(() => page.locator('.turn-number').allInnerTexts()).toEqual(['Turn 1', 'Turn 2']);
  await tab.button('Back to now').click();
  await expectCount(page.getByRole('article'), 14);
});

test('a summary is invalidated and repaired by hand, and a refusal keeps what was typed', async () => {
  const chat = server.chat('by-hand');
  const { summaryIds } = await loseTheRule(chat);
  const tab = await open(server, { conversation: 'by-hand', view: 'summaries', summary: summaryIds[1]! });
  const { page } = tab;

  await tab.button('Invalidate…').click();
  await page.getByLabel('Reason').fill('Too vague');
  await tab.button('Invalidate').click();
  await expectText(tab.region('Summary tree'), '2 invalid');

  await tab.button('Repair…').click();
  await page.getByLabel('Reason').fill('Too vague');
  await page.getByLabel('Must include').fill('Never said.');
  await tab.button('Start the repair').click();
  await expectText(page.getByRole('alert'), 'is not in turns 1 to 8');
  expect(tab.takeComplaints()).toEqual([expect.stringContaining('400')]);
  await tab.expectAccessible();
  await page.getByLabel('Must include').fill(` ${rule} \n\n`);
  await tab.button('Start the repair').click();
  await expectText(tab.region('Repair'), 'Repair succeeded', 'Too vague');
});

test('a phrase that does not fit is pinned, and one that was never said leads to search', async () => {
  const chat = server.chat('window');
  await loseTheRule(chat);
  await chat.buildContext({ strategy: 'window' });
  const tab = await open(server, { conversation: 'window', view: 'why', text: 'needs approval' });
  await expectText(tab.main, 'It does not fit the budget');
  await tab.button('Pin it').click();
  await expectText(tab.main, 'The next prompt holds');
  expect((await chat.listPins()).pins).toMatchObject([{ text: rule, sourceTurn: 1 }]);

  await tab.go({ conversation: 'window', view: 'why', text: 'approval for production' });
  await tab.link('Search the turns for similar words').click();
  await tab
    .button(/^Turn 1 /)
    .first()
    .click();
  await expectText(tab.page.locator('[data-highlighted=true]'), rule);
  await tab.expectAccessible();
});
