import { expect, onTestFinished, test } from 'vitest';
import { scopes } from '#contracts';
import { TestServer } from '../support/server.js';
import { eventually, expectCount, expectNoText, expectText, type Tab, useBrowser } from './browser.js';
import { sayAs, useServer } from './fixtures.js';

const server = useServer();
const open = useBrowser();

const allergy = 'I am allergic to peanuts.';
const home = 'I live in Lisbon.';

const cardsOf = (tab: Tab) => tab.region('Memories').getByRole('article');
const cardOf = (tab: Tab, text: string) =>
  cardsOf(tab).filter({ has: tab.page.locator('.text', { hasText: text }) });
const headingOf = (tab: Tab) => tab.page.getByRole('heading', { level: 1 });
const memoriesOf = async (userId: string) => (await server.current.client.listMemories({ userId })).memories;

test("a user's page is reached from a conversation and from the search, and a memory leads to its turn", async () => {
  await sayAs(server.chat('dinner'), 'maya', 'Hello.', allergy);
  await sayAs(server.chat('moving'), 'maya', home);
  await sayAs(server.chat('other'), 'noah', 'I am allergic to shellfish.');
  const tab = await open(server, { conversation: 'moving' });
  await tab.link('maya').click();
  await expectText(tab.region('Memories'), allergy, home);
  await expectNoText(tab.main, 'shellfish');
  await expectCount(tab.page.getByRole('switch', { checked: true }), 2);
  await tab.expectAccessible();

  await tab.link('dinner, turn 2').click();
  await expectText(tab.page.locator('.turn[data-highlighted=true]'), allergy);

  const search = tab.page.getByLabel('Find a conversation');
  await search.fill('NOA');
  await tab.link('User noah').click();
  await expectText(tab.region('Memories'), 'shellfish');
  await search.fill('maya');
  await tab.link('User maya').waitFor();
  await search.press('Enter');
  await expectText(headingOf(tab), 'User maya');
});

test('a memory is asserted, corrected and forgotten by keyboard, for a user with no conversation', async () => {
  const tab = await open(server);
  const { keyboard } = tab.page;
  const submit = async (text?: string) => {
    if (text !== undefined) await tab.page.getByRole('dialog').getByRole('textbox').fill(text);
    await tab.expectAccessible();
    await tab.page.getByRole('dialog').getByRole('button').last().press('Enter');
    await expectCount(tab.page.getByRole('dialog'), 0);
  };
  await tab.page.getByLabel('Find a conversation').fill('ines');
  await tab.link('Open as a user: ines').press('Enter');
  await expectText(tab.main, 'Nothing is remembered', '"userMemory": true', 'No conversation has this user');

  await tab.button('Add a memory').press('Enter');
  await submit('Drinks coffee.');
  await expectText(cardOf(tab, 'Drinks coffee.'), 'asserted');
  await tab.link('Prompts').focus();
  await keyboard.press('Tab');
  await keyboard.press('Enter');
  await submit('Drinks only tea.');
  await expectText(cardOf(tab, 'Drinks coffee.'), 'superseded');
  await expectText(tab.main, '1 current memory', '1 superseded');

  await tab.link('Drinks only tea.').press('Enter');
  await expectText(tab.main, 'It superseded', 'No recorded prompt carried it.');
  await cardOf(tab, 'Drinks only tea.').getByRole('button', { name: 'Forget' }).press('Enter');
  await submit();
  await expectText(tab.main, 'no memory with this id now');
  expect((await memoriesOf('ines')).map(({ text }) => text)).not.toContain('Drinks only tea.');
});

test('memories beyond one answer of the API are paged and filtered', async () => {
  const { client } = server.current;
  const userId = 'collector';
  const { memoryId } = await client.addMemory({ userId, text: 'Owns a (rare) zither.' });
  for (let stamp = 1; stamp <= 1050; stamp++)
    await client.addMemory({ userId, text: `Owns stamp s${stamp}.` });
  await client.addMemory({ userId, text: 'Has sold the instrument.', supersedes: memoryId });
  const tab = await open(server, { user: userId });
  const status = tab.region('Memories').getByRole('status');
  await expectText(status, '1–50 of 1,052');
  await expectCount(cardsOf(tab), 50);
  await tab.button('Older').click();
  await expectText(cardsOf(tab).first(), 'stamp s1001.');
  await tab.page.reload();
  await expectText(status, '51–100 of 1,052');

  await tab.page.getByLabel('Filter the memories').fill('(RARE)');
  await expectText(status, '1–1 of 1');
  await expectText(cardsOf(tab), 'zither', 'Has sold the instrument.');
  await tab.page.getByLabel('Status').selectOption('current');
  await expectText(tab.main, 'No memory matches');

  await tab.go({ user: userId, page: 999, status: 'nope' });
  await expectText(status, '1,051–1,052 of 1,052');
});

test('user memory is switched for a conversation, on the page of its user and in its header', async () => {
  const chat = server.chat('quiet');
  await chat.putConversation({ userId: 'omar' });
  await chat.appendMessages({ messages: [{ role: 'user', content: allergy }] });
  const tab = await open(server, { user: 'omar' });
  const sharing = tab.page.getByRole('switch', { name: 'Share memories: quiet' });
  await expectText(tab.main, 'Nothing is remembered', 'Share memories');
  await sharing.press('Space');
  await expectText(cardsOf(tab), allergy);

  await tab.link('quiet').click();
  await expectText(tab.region('Turns'), allergy);
  expect(await sharing.isChecked()).toBe(true);
  await sharing.click();
  await eventually(async () => (await chat.getConversation()).settings.userMemory).toBe(false);
  await tab.link('omar').click();
  await expectText(tab.main, 'Nothing is remembered');
});

test('a text that is redacted across a user leaves the screen, the inputs and the address', async () => {
  await sayAs(server.chat('clinic'), 'pia', 'I am allergic to kumquats.');
  await sayAs(server.chat('market'), 'pia', home, 'Where are kumquats sold?');
  await server.chat('market').putConversation({ metadata: { title: 'Buying kumquats' } });
  await server.current.client.addMemory({ userId: 'pia', text: 'Grows kumquats.' });
  const tab = await open(server, { user: 'pia', text: 'kumquat' });
  const { page } = tab;
  await expectCount(cardsOf(tab), 2);
  await page.getByLabel('Find a conversation').fill('kumquats');
  await expectText(page.getByRole('complementary'), 'Buying kumquats');

  await tab.button('Redact a text…').click();
  await expectText(page.getByRole('dialog'), 'forks');
  await page.getByLabel('Text to erase').fill('KUMQUATS');
  await page.getByLabel('Ignore case').check();
  await page.getByLabel('Reason').fill('Health data');
  await tab.button('Redact for good').click();
  await expectText(page.getByRole('dialog'), '1 asserted memory', 'Redacted in 2 conversations.');
  const everything = () =>
    page.evaluate(() => {
      const fields = Array.from(document.querySelectorAll('input'), ({ value }) => value);
      return [location.href, document.documentElement.outerHTML, ...fields].join('\n');
    });
  expect(await everything()).not.toMatch(/kumquat/i);
  await tab.button('Close').click();
  await expectText(tab.main, home, 'Buying [redacted]');
  expect(await everything()).not.toMatch(/kumquat/i);
});

test('any user id, and any text of a memory, stays text', async () => {
  const markup = '<img src="/planted.png"><b>b</b> [y](javascript:1)';
  const userId = ` ${markup} a/b?c#d&conversation=%41+é`;
  await sayAs(server.chat(markup), userId, allergy);
  const { memoryId } = await server.current.client.addMemory({ userId, text: markup });
  await server.current.client.addMemory({ userId, text: `Not ${markup}`, supersedes: memoryId });
  const tab = await open(server, { conversation: markup });
  await tab.page.locator('.chat-header .facts a').click();
  await expectText(cardOf(tab, allergy), `${markup}, turn 1`);
  await tab.link(`Not ${markup}`).click();
  await expectText(tab.main, 'It superseded');
  await tab.page.reload();
  await expectCount(cardOf(tab, markup), 2);
  expect(await headingOf(tab).textContent()).toBe(`User ${userId}`);
  await expectCount(tab.page.locator('#root :is(b, img:not(.brand img), a:not([href^="#"]))'), 0);
});

test("a user's page fits a phone, with long ids", async () => {
  const [userId, conversation] = ['u'.repeat(150), 'c'.repeat(150)];
  await sayAs(server.chat(conversation), userId, allergy);
  const tab = await open(server, { user: userId });
  await tab.page.setViewportSize({ width: 375, height: 700 });
  await tab.page.reload();
  const overflowing = () =>
    tab.main.locator('button, input, select, article').evaluateAll((all) => {
      const outside = all.filter((one) => one.getBoundingClientRect().right > innerWidth);
      return outside.map(({ outerHTML }) => outerHTML);
    });
  await expectText(cardsOf(tab), allergy);
  await expectCount(tab.page.getByRole('switch'), 0);
  await tab.page.locator('summary').click();
  await expectCount(tab.page.getByRole('switch'), 1);
  expect(await overflowing()).toEqual([]);
  await tab.expectAccessible();
  await tab.link(conversation).click();
  await expectText(tab.region('Turns'), allergy);
  expect(await overflowing()).toEqual([]);
});

test('a key that can only read sees the memories, and is offered no change', async () => {
  const closed = await TestServer.start();
  onTestFinished(() => closed.close());
  await sayAs(closed.client.conversation('private'), 'rosa', allergy);
  const admin = closed.clientWith((await closed.client.createKey({ scopes: [...scopes] })).key);
  const tab = await open(closed, { user: 'rosa' });
  const { page } = tab;
  await page.getByLabel('API key').fill((await admin.createKey({ scopes: ['read'] })).key);
  await page.keyboard.press('Enter');

  await tab.link('Prompts').click();
  await expectText(tab.region('Memories'), allergy, 'use a key with the scope audit');
  await expectText(page.locator('.user-conversations'), 'Shares memories');
  await expectCount(tab.main.locator('button, [role=switch]'), 0);
  await tab.expectAccessible();
  await page.close();
  expect(tab.takeComplaints().filter((complaint) => !/status of 401/.test(complaint))).toEqual([]);
});
