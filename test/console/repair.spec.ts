import { expect, onTestFinished, test } from 'vitest';
import type { ConversationHandle } from '#client';
import { rule } from '../../apps/cli/src/demo/script.js';
import { chatter, promptText, summarized } from '../e2e/fixtures.js';
import { lacks } from '../support/needs.js';
import { ScriptedModel } from '../support/scripted-model.js';
import { TestServer } from '../support/server.js';
import { postgresKinds } from '../support/stores.js';
import { eventually, expectCount, expectNoText, expectText, type Tab, useBrowser } from './browser.js';
import { exchange, loseTheRule, publishChain, useServer } from './fixtures.js';

const server = useServer();
const open = useBrowser();

const reason = 'Wrong';
const dentist = 'My dentist is Dr. Okafor on Elm Road.';
const instructions = 'Answer politely and at length. '.repeat(70);
const green = (tab: Tab) => tab.main.locator('[data-tone=good]');
const keptField = (tab: Tab) => tab.page.getByLabel('Keep this, word for word');

async function loseTheDentist(chat: ConversationHandle, text: string) {
  await chat.putConversation({ settings: { autoSummarize: false, keepTurns: 2, budget: 400 } });
  await chat.appendMessages({
    messages: [...exchange(`Hello. ${dentist} See you.`, 'Noted.'), ...chatter(30, 2)],
  });
  await publishChain(chat, [{ lastTurn: 28, text }]);
}

/** The server acts on the next such request, but its answer and the client's own retry are lost. */
async function loseAnswers(tab: Tab, path: string) {
  await tab.page.route(`**${path}`, async (route) => {
    if (route.request().method() !== 'POST') return route.fallback();
    await route.fetch();
    return route.abort();
  });
  return async () => {
    await expectCount(tab.page.getByRole('dialog').getByRole('alert'), 1);
    await tab.page.unroute(`**${path}`);
    expect(tab.takeComplaints()).toContainEqual(expect.stringContaining('ERR_FAILED'));
  };
}

test('half a sentence in the prompt is no success, and the operator edits what is kept', async () => {
  const chat = server.chat('dentist');
  await loseTheDentist(chat, 'My dentist is Dr.');
  const tab = await open(server, { conversation: 'dentist', view: 'why', text: 'my dentist' });
  await expectText(tab.region('Finding'), 'but not their sentence', 'Dropped by the summary');
  expect(await keptField(tab).inputValue()).toBe(dentist);
  await expectCount(green(tab), 0);
  await tab.expectAccessible();

  await keptField(tab).fill(`${dentist} See you.`);
  await tab.button('Repair the summary').dblclick();
  await expectText(tab.region('Repair'), 'Repair succeeded', `The next prompt holds ${dentist} See you.`);
  expect((await chat.listRepairs()).repairs).toMatchObject([{ mustInclude: [`${dentist} See you.`] }]);
});

test('a sentence that was cut at an unknown abbreviation shows how it goes on, and can be extended', async () => {
  const chat = server.chat('cut');
  await chat.putConversation({ settings: { autoSummarize: false, keepTurns: 2, budget: 400 } });
  const [start, end] = ['Die Praxis führt eine Zahntechn.', 'Meisterin aus Ulm.'];
  await chat.appendMessages({
    messages: [...exchange(`${start} ${end} Bis bald.`, 'Gut.'), ...chatter(30, 2)],
  });
  await publishChain(chat, [{ lastTurn: 28, text: start }]);
  const tab = await open(server, { conversation: 'cut', view: 'why', text: 'Praxis' });
  await expectText(tab.main, `The message goes on: ${end} Bis bald.`);
  await tab.link('Include the next sentence').click();
  await expectText(tab.main, 'A summary dropped it', 'The message goes on: Bis bald.');
  expect(await keptField(tab).inputValue()).toBe(`${start} ${end}`);
  await tab.expectAccessible();

  await tab.page.setViewportSize({ width: 390, height: 780 });
  const [role, said] = await Promise.all(
    ['.role', '.parts'].map((part) => tab.page.locator(`.trail ${part}`).boundingBox()),
  );
  expect(said!.x).toBeGreaterThan(role!.x + role!.width + 4);
});

test('a sentence that a shortened summary leaves out of the prompt can be kept by a repair', async () => {
  const chat = server.chat('shortened');
  await chat.putConversation({ settings: { budget: 2000 } });
  const said = 'Use the big one at home, not the other.';
  await chat.appendMessages({
    messages: [...chatter(212), ...exchange(`Thanks. ${said}`, 'Noted.'), ...chatter(87, 214)],
  });
  await chat.compact({ wait: true });
  const tab = await open(server, { conversation: 'shortened', view: 'why', text: 'the big one' });
  await expectText(tab.main, 'It does not fit the budget');
  await expectNoText(tab.main, 'Dropped by');
  await tab.button('Repair the summary').click();
  await expectText(tab.region('Repair'), `The next prompt holds ${said}`);
  expect(await promptText(chat, { budget: 2000 })).toContain(said);
});

test.skipIf(lacks('PostgreSQL'))(
  'a failed repair shows no success, and one click retries it after a reload',
  async () => {
    const model = (await ScriptedModel.start()).always({ status: 503, message: 'The model is down.' });
    onTestFinished(() => model.close());
    const failing = await TestServer.start({ store: postgresKinds()[0], env: model.variables });
    onTestFinished(() => failing.close());
    const chat = failing.client.conversation('down');
    await loseTheRule(chat);
    const tab = await open(failing, { conversation: 'down', view: 'why', text: 'needs approval' });
    const banner = tab.page.locator('.banner');
    await tab.button('Repair the summary').click();
    await expectText(tab.region('Repair'), 'Repair failed', 'The model is down.');
    await expectText(banner, 'on turns 1–4. It will not try again', 'The model is down.');
    await expectNoText(banner, 'Next attempt');
    await expectCount(green(tab), 0);

    // With room for every turn, the prompt holds the rule while its summary is invalid.
    await chat.buildContext({ budget: 4000 });
    await tab.page.reload();
    await expectText(tab.main, 'Its summary is invalid', 'Repair failed', `Must include ${rule}`);
    await expectCount(tab.region('Repair').getByRole('button', { name: 'Retry the repair' }), 1);
    await tab.expectAccessible();
    await expectCount(green(tab), 0);

    await tab.go({ conversation: 'down', view: 'why', text: 'needs approval' });
    await expectCount(tab.button('Repair the summary'), 1);
    model.always('works');
    await banner.getByRole('button', { name: 'Retry the repair' }).click();
    await expectText(tab.region('Repair'), 'Repair succeeded', `The next prompt holds ${rule}`);
    await expectCount(banner, 0);
    expect((await chat.listRepairs()).repairs).toMatchObject([
      { status: 'failed' },
      { status: 'succeeded', mustInclude: [rule] },
    ]);
  },
);

test("the preview has the app's own inputs, trim blames no summary, and a pin that cannot fit is held back", async () => {
  const chat = server.chat('inputs');
  await loseTheDentist(chat, 'Small talk.');
  await chat.buildContext({ budget: 1600, strategy: 'trim' });
  const tab = await open(server, { conversation: 'inputs', view: 'why', text: 'my dentist' });
  await expectText(tab.main, `The next prompt holds ${dentist}`);
  await expectNoText(tab.main, 'Dropped by');

  const { tokens } = await chat.buildContext({
    budget: 1600,
    strategy: 'window',
    keepTurns: 1,
    instructions,
  });
  await chat.buildContext({ budget: tokens + 20, strategy: 'trim', instructions });
  await chat.appendMessages({ messages: chatter(1, 32) });
  await expectText(tab.main, 'It has left the prompt', 'still lacks');
  await expectCount(green(tab), 0);
  await tab.button('Explain').click();
  await expectText(tab.main, 'It does not fit the budget');
  await expectNoText(tab.main, 'Dropped by');

  await keptField(tab).fill(`${dentist} `.repeat(10));
  await tab.button('Pin it').click();
  await expectText(tab.main, 'This pin will not fit the budget', 'Nothing was pinned');
  expect((await chat.listPins()).pins).toEqual([]);

  await tab.link('Pins').click();
  await tab.button('Add a pin').click();
  await tab.page.getByLabel('Text').fill(`${dentist} `.repeat(10));
  await expectText(tab.page.getByRole('dialog'), 'This pin will not fit the budget');
  await tab.expectAccessible();
  await tab.page.getByLabel('Pin anyway').check();
  await tab.button('Pin to every prompt').click();
  await expectCount(tab.button('Unpin'), 1);
  await tab.link('Prompts').click();
  await expectText(tab.region('trim'), 'Budget too small');
});

test("an old prompt's link opens the revision that it held", async () => {
  const chat = server.chat('old');
  const { summaryIds, receiptId } = await loseTheRule(chat);
  await chat.repairSummary({ summaryId: summaryIds[0]!, reason, mustInclude: [rule], wait: true });
  const tab = await open(server, { conversation: 'old', view: 'prompts', receipt: receiptId });
  const detail = tab.region('Selected summary');
  await tab.link(/^Summary r1/).click();
  await expectText(detail, 'replaced', 'revision 1', 'Release 2.4 passed every check.', 'turns 1–8 · r1');
  await expectNoText(detail, rule);
  await expectCount(tab.button('Repair…'), 0);
  await tab.link('Open the latest, r2').click();
  await expectText(detail, 'revision 2', rule);
});

test('a repair names the invalid leaf that blocks it', async () => {
  const chat = server.chat('blocked');
  const { over } = await summarized(chat);
  await chat.invalidateSummary({ summaryId: over(10)[0]!.summaryId, reason });
  const { repairId } = await chat.repairSummary({ summaryId: over(1)[0]!.summaryId, reason, wait: true });
  const tab = await open(server, { conversation: 'blocked', view: 'why', repair: repairId });
  await expectText(tab.region('Repair'), 'Repair blocked', 'blocked by another invalid summary');
  await tab.link('Leaf of turns 9–12').click();
  await expectText(tab.region('Selected summary'), 'Kept out of prompts (command)');
});

test('a lost answer pins once, and a stale dialog invalidates nothing', async () => {
  const chat = server.chat('once');
  const [summaryId] = (await loseTheRule(chat)).summaryIds as [string];
  const tab = await open(server, { conversation: 'once', view: 'pins' });
  const restore = await loseAnswers(tab, '/pins');
  await tab.button('Add a pin').click();
  await tab.page.getByLabel('Text').fill(rule);
  await tab.button('Pin to every prompt').click();
  await restore();
  await tab.button('Pin to every prompt').click();
  await expectCount(tab.page.getByRole('dialog'), 0);
  expect((await chat.listPins()).pins).toHaveLength(1);

  await tab.go({ conversation: 'once', view: 'summaries', summary: summaryId });
  await tab.button('Invalidate…').click();
  await tab.page.getByLabel('Reason').fill(reason);
  await chat.repairSummary({ summaryId, reason, wait: true });
  await tab.button('Invalidate').click();
  await expectText(tab.page.getByRole('alert'), 'at revision 2, not 1');
  expect(tab.takeComplaints()).toEqual([expect.stringContaining('409')]);
  expect((await chat.getSummary({ summaryId })).status).toBe('valid');
});

test('the Budget field agrees with the cards', async () => {
  const chat = server.chat('budget');
  await chat.buildContext({ budget: 20_000, append: { messages: chatter(1) } });
  const tab = await open(server, { conversation: 'budget', view: 'prompts' });
  const field = tab.page.getByLabel('Budget');
  const expectBudget = async (budget: number) => {
    await expectCount(
      tab.page.locator('.strategy', { hasText: `of ${budget.toLocaleString('en')} tokens` }),
      4,
    );
    await eventually(() => field.inputValue()).toBe(String(budget));
  };
  await expectBudget(20_000);
  await chat.buildContext({ budget: 30_000, append: { messages: chatter(1, 2) } });
  await expectBudget(30_000);
  await field.fill('128000');
  await expectBudget(128_000);
  await field.fill('12.5');
  await expectText(tab.main, 'Not a valid budget. The cards use 128,000.');
  await field.fill('');
  await field.blur();
  await expectBudget(128_000);
  await tab.link(/^The next prompt/).click();
  await expectBudget(30_000);
});
