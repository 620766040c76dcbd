import { expect, test } from 'vitest';
import { expectNoText, expectText, useBrowser } from './browser.js';
import { appendLines, useServer } from './fixtures.js';

const server = useServer();
const open = useBrowser();

test('a fork is made from a turn, and links back to it until its source is deleted', async () => {
  const source = server.chat('plan');
  await source.putConversation({ userId: 'maya' });
  await appendLines(source, 1, 3);
  const tab = await open(server, { conversation: 'plan' });
  const header = tab.page.locator('.chat-header');
  await tab.button('Fork from here: turn 2').press('Enter');
  await tab.expectAccessible();
  await tab.page.keyboard.press('Enter');
  await expectText(header, 'plan-fork-2', 'Forked from plan, turn 2');
  await expectText(tab.region('Turns'), 'Line 2.');
  await expectNoText(tab.region('Turns'), 'Line 3.');
  await expectText(tab.page.getByRole('complementary'), 'plan-fork-2');
  await tab.expectAccessible();

  await tab.link('maya').click();
  await expectText(tab.page.locator('.user-conversations'), 'plan-fork-2', 'Forked from plan, turn 2');
  await tab.link('plan, turn 2').click();
  await expectText(tab.page.locator('.turn[data-highlighted=true]'), 'Line 2.');
  await expectNoText(header, 'Forked from');

  await tab.go({ conversation: 'plan-fork-2' });
  await expectText(header, 'Forked from plan');
  await source.deleteConversation();
  await expectText(header, 'Forked from a deleted conversation, turn 2');
});

test('a fork never replaces a conversation, and the dialog keeps what was typed', async () => {
  await appendLines(server.chat('draft'), 1, 2);
  await appendLines(server.chat('taken'), 7, 7);
  const tab = await open(server, { conversation: 'draft' });
  const id = tab.page.getByLabel('Id of the new conversation');
  await tab.button('Fork from here: turn 1').click();
  await id.fill('taken');
  await tab.button('Fork and open').click();
  await tab.page.getByRole('dialog').getByRole('alert').waitFor();
  expect(await id.inputValue()).toBe('taken');
  expect(JSON.stringify(await server.chat('taken').listTurns())).toContain('Line 7.');
  expect(tab.takeComplaints()).toEqual([expect.stringMatching(/status of 4/)]);
});

test('a redaction says that it reaches forks, does so, and empties the search that found the text', async () => {
  const source = server.chat('gate');
  await source.appendMessages({ messages: [{ role: 'user', content: 'The gate code is kumquat.' }] });
  await source.forkConversation({ forkId: 'gate-again' });
  const tab = await open(server, { conversation: 'gate-again', text: 'kumquat' });
  const { page } = tab;
  await tab.button('Redact a text…').click();
  await expectText(page.getByRole('dialog'), 'It also reaches forks');
  await page.getByLabel('Text to erase').fill('kumquat');
  await page.getByLabel('Reason').fill('A secret');
  await tab.button('Redact for good').click();
  await tab.button('Close').click();
  expect(page.url() + (await page.getByLabel('Search the turns').inputValue())).not.toContain('kumquat');
  await tab.link('gate, turn 1').click();
  await expectNoText(page.locator('.chat-header'), 'Forked from');
  await expectText(tab.region('Turns'), 'The gate code is [redacted].');
});
