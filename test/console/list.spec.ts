import { beforeAll, expect, test } from 'vitest';
import { collect } from '#contracts';
import { eventually, expectNoText, expectText, type Tab, useBrowser } from './browser.js';
import { exchange, useServer } from './fixtures.js';

const server = useServer();
const open = useBrowser();

const listOf = (tab: Tab) => tab.page.locator('.conversation-list');
const listed = (tab: Tab) => () => listOf(tab).locator('strong').allInnerTexts();
const searchOf = (tab: Tab) => tab.page.getByLabel('Find a conversation');

async function importFillers(prefix: string, length: number) {
  const lines = Array.from({ length }, (_, index) => ({
    conversationId: `${prefix}-${index}`,
    messages: exchange('Hello.', 'Hi.'),
  }));
  await collect(server.current.client.importConversations({ lines }));
}

beforeAll(async () => {
  await server.chat('erased').putConversation({ userId: 'ann@plum.example' });
  await server.chat('titled').appendMessages({ messages: exchange('Is plum 4711 mine?', 'Yes.') });
  await server.chat('renamed').putConversation();
  for (const id of ['trip-rome', 'trip-oslo']) await server.chat(id).putConversation({ userId: 'maya-lund' });
  await server.current.client.addMemory({ userId: 'only-memories', text: 'Keeps bees.' });
  await importFillers('filler', 450);
});

test('a search over several pages follows what others add, rename, redact and erase, in a few requests', async () => {
  const tab = await open(server);
  await tab.page.clock.install();
  await searchOf(tab).fill('plum');
  await eventually(listed(tab)).toEqual(['titled', 'erased']);
  await expectText(listOf(tab), 'ann@plum.example', '4711');

  const olderPages: string[] = [];
  tab.page.on('request', (request) => request.url().includes('cursor=') && olderPages.push(request.url()));
  await server.chat('new-plum').putConversation();
  await server.chat('renamed').updateMetadata({ metadata: { title: 'Plum jam' } });
  await server.chat('titled').redact({ text: '4711', reason: 'Private' });
  await server.current.client.deleteUser({ userId: 'ann@plum.example' });
  await tab.page.clock.fastForward(5000);
  await eventually(listed(tab)).toEqual(['new-plum', 'titled', 'renamed']);
  await expectNoText(listOf(tab), 'ann@');
  await expectText(listOf(tab), 'Is plum [redacted] mine?');
  expect(olderPages).toEqual([]);

  // More than a page of conversations arrives between two polls, with a match behind them.
  await server.chat('buried-plum').putConversation();
  await importFillers('burst', 110);
  await tab.page.clock.fastForward(5000);
  await expectText(listOf(tab), 'buried-plum');
});

test('Enter opens an exact id or the only match, however soon it is pressed, and otherwise says so', async () => {
  const tab = await open(server);
  const enter = async (text: string) => {
    await searchOf(tab).fill(text);
    await searchOf(tab).press('Enter');
  };
  const route = async () => new URL(tab.page.url()).hash;
  for (const [text, opened] of [
    ['maya-lund', '#user=maya-lund'],
    ['p-osl', '#conversation=trip-oslo'],
    ['only-memories', '#user=only-memories'],
    ['ya-lu', '#user=maya-lund'],
    ['filler-1', '#conversation=filler-1'],
  ] as const) {
    await enter(text);
    await eventually(route).toBe(opened);
  }

  await enter('trip-');
  await expectText(tab.page.getByRole('alert'), 'has exactly this id. Choose one of the matches.');
  await tab.expectAccessible();
  await enter('nobody');
  await expectText(
    listOf(tab),
    'No conversation or user has exactly this id.',
    'No match in any conversation.',
  );
  expect(await route()).toBe('#conversation=filler-1');
});

test('a link to a conversation that is not there yet opens it once it is', async () => {
  const tab = await open(server, { conversation: 'late' });
  await expectText(tab.main, 'No such conversation');
  await server.chat('late').appendMessages({ messages: exchange('Here at last.', 'Welcome.') });
  await expectText(tab.region('Turns'), 'Here at last.');
  expect(tab.takeComplaints()).toEqual([expect.stringContaining('404')]);
});
