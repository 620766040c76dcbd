import { expect, test } from 'vitest';
import { expectCount, expectNoText, expectText, useBrowser } from './browser.js';
import { sayAs, useServer } from './fixtures.js';

const server = useServer();
const open = useBrowser();

const allergy = 'I am allergic to peanuts.';
const question = 'Which train goes from Porto to Braga?';

/** The user says two things in `<user>-before`, and the conversation `<user>-now` starts. */
async function returnAs(userId: string) {
  const [before, now] = [server.chat(`${userId}-before`), server.chat(`${userId}-now`)];
  await sayAs(before, userId, 'Hello.', allergy, question);
  await sayAs(now, userId, 'Good morning.');
  return { before, now };
}

async function explain(userId: string, text: string) {
  const tab = await open(server, { conversation: `${userId}-now`, view: 'why', text });
  return { tab, finding: tab.region('Finding') };
}

async function allergyOf(userId: string) {
  const { memories } = await server.current.client.listMemories({ userId });
  return memories.find(({ text }) => text === allergy)!.memoryId;
}

test("a memory leads to the prompts that carried it, and a prompt's parts to their own conversations", async () => {
  const { before, now } = await returnAs('maya');
  await server.current.client.addMemory({ userId: 'maya', text: 'Has a gold card.' });
  const { receipt } = await now.buildContext({ budget: 4000, query: 'train Porto Braga' });
  const tab = await open(server, { user: 'maya', memory: await allergyOf('maya') });
  const target = tab.page.locator('.turn[data-highlighted=true]');
  await tab.region('Memories').getByRole('link', { name: receipt.receiptId! }).click();
  await expectText(tab.main, 'Exact replay', 'Memories', allergy);
  await tab.expectAccessible();

  await tab.link(/^Memory from maya-before, turn 2/).click();
  await expectText(target, allergy);
  await tab.page.goBack();
  await tab.link(/^Recalled from maya-before, turn 3/).click();
  await expectText(target, question);
  await tab.page.goBack();
  await tab.link(/^Memory ·/).click();
  await expectText(tab.region('Memories'), 'Has a gold card.', 'maya-now');

  await before.deleteConversation();
  await tab.page.goBack();
  await expectText(tab.main, 'Not exact', 'Recalled from a deleted conversation');
  await expectCount(tab.link(/^Recalled/), 0);
  await expectNoText(tab.main, 'peanuts');
});

test('with user memory off, the finding has the switches, and is explained again', async () => {
  const { before } = await returnAs('noah');
  await before.putConversation({ settings: { userMemory: false } });
  const { tab, finding } = await explain('noah', 'allergic to peanuts');
  await expectText(finding, 'User memory is off', 'Said in noah-before');
  await tab.expectAccessible();
  await finding.getByRole('switch', { name: 'noah-before', checked: false }).click();
  await expectText(finding, 'The next prompt holds it', 'memory of the user', 'noah-before, turn 2');
});

test('a superseded memory is shown beside the later one', async () => {
  await returnAs('omar');
  const supersedes = await allergyOf('omar');
  await server.current.client.addMemory({ userId: 'omar', text: 'Has outgrown the allergy.', supersedes });
  const { tab, finding } = await explain('omar', 'allergic to peanuts');
  await expectText(finding, 'A later memory superseded it', allergy, 'Has outgrown the allergy.');
  await expectCount(finding.getByRole('button'), 0);
  await tab.expectAccessible();
  await tab.link('later memory').click();
  await expectText(tab.region('Memories'), 'It superseded');
});

test('a forgotten memory is brought back by asserting it', async () => {
  await returnAs('pia');
  await server.current.client.forgetMemory({ userId: 'pia', memoryId: await allergyOf('pia') });
  const { tab, finding } = await explain('pia', 'allergic to peanuts');
  await expectText(finding, 'Its memory was forgotten');
  await tab.button('Assert it…').click();
  await tab.button('Remember it').click();
  await expectText(finding, 'The next prompt holds it', allergy, 'asserted');
});

test('words that are not a memory become one that quotes their turn', async () => {
  await returnAs('rosa');
  const { tab, finding } = await explain('rosa', 'Porto to Braga');
  await expectText(finding, 'is not a memory', 'Said in rosa-before, turn 3', question);
  await expectNoText(finding, 'recent prompt');
  await tab.button('Assert it…').click();
  expect(await tab.page.getByRole('dialog').getByRole('textbox').inputValue()).toBe(question);
  await tab.expectAccessible();
  await tab.button('Remember it').click();
  await expectText(finding, 'The next prompt holds it', 'rosa-before, turn 3');
});

test('a memory that came after the first prompt, or that lacks room, is named as such', async () => {
  const { before, now } = await returnAs('sami');
  await now.buildContext({ budget: 4000 });
  await sayAs(before, 'sami', 'I live in Lisbon.');
  const late = await explain('sami', 'live in Lisbon');
  await expectText(late.finding, 'Its memory came too late', 'sami-before, turn 4');
  await expectCount(late.tab.button('Pin it'), 0);

  await (await returnAs('tara')).now.putConversation({ settings: { memoryTokens: 1 } });
  const crowded = await explain('tara', 'allergic to peanuts');
  await expectText(crowded.finding, 'Its memory does not fit', 'tara-before, turn 2');
  expect(await crowded.finding.innerText()).toContain('memoryTokens');
});

test('a prompt that had no room for the memories says so', async () => {
  const { now } = await returnAs('uma');
  const append = { messages: [{ role: 'user', content: 'word '.repeat(380) }] };
  const { receipt } = await now.buildContext({ budget: 400, append });
  const tab = await open(server, { conversation: 'uma-now', view: 'prompts', receipt: receipt.receiptId! });
  await expectText(tab.main, 'The user’s memories are left out');
  await expectNoText(tab.main, allergy);
});
