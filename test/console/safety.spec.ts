import { expect, onTestFinished, test } from 'vitest';
import { scopes } from '#contracts';
import { TestServer } from '../support/server.js';
import { expectCount, expectNoText, expectText, useBrowser } from './browser.js';
import { exchange, publishChain, useServer } from './fixtures.js';

const server = useServer();
const open = useBrowser();

const markup =
  '<img src="/planted.png"><script>document.title="ran"</script> ![x](/planted.png) [y](javascript:1) <b>b</b>';

test('HTML, scripts and Markdown stay text in every view', async () => {
  const conversation = `${markup} a/b?c#d&e=%41+é`;
  const chat = server.chat(conversation);
  await chat.putConversation({ userId: markup, instructions: markup, metadata: { title: markup } });
  const picture = { type: 'image_url', image_url: { url: `${server.url}/planted.png` } };
  const call = {
    id: 'c1',
    type: 'function',
    function: { name: 'fetch', arguments: JSON.stringify({ markup }) },
  };
  await chat.appendMessages({
    model: markup,
    messages: [
      { role: 'user', content: [{ type: 'text', text: markup }, picture] },
      { role: 'assistant', content: null, tool_calls: [call] },
      { role: 'tool', tool_call_id: 'c1', content: markup },
      { role: 'assistant', content: `${markup} ${'And so on. '.repeat(200)}` },
      ...exchange('Go on.', 'Done.'),
    ],
  });
  const [summary = ''] = await publishChain(chat, [{ lastTurn: 1, text: markup }]);
  const { repairId } = await chat.repairSummary({
    summaryId: summary,
    reason: markup,
    text: `${markup}!`,
    wait: true,
  });
  await chat.addPin({ text: markup });
  const { receipt } = await chat.buildContext({ budget: 8000 });

  const tab = await open(server);
  const { page } = tab;
  const requested: string[] = [];
  page.on('request', (request) => requested.push(new URL(request.url()).pathname));
  await page.locator('.conversation-list a').click();
  await expectText(page.getByRole('heading', { level: 1 }), conversation);

  const views: [Record<string, string>, string][] = [
    [{ text: markup }, '.turn .text'],
    [{ text: markup }, '.excerpt'],
    [{ view: 'why', text: markup }, '.trail mark'],
    [{ view: 'why', repair: repairId }, '.diff'],
    [{ view: 'summaries', summary }, '.summary-detail .card'],
    [{ view: 'prompts' }, '.messages'],
    [{ view: 'prompts', receipt: receipt.receiptId! }, '.messages'],
    [{ view: 'pins' }, 'article .text'],
    [{ view: 'log' }, '.events'],
  ];
  for (const [route, selector] of views) {
    await tab.go({ conversation, ...route });
    await expectText(page.locator(selector), markup);
    await expectCount(page.locator('#root :is(script, b, img:not(.brand img), a:not([href^="#"]))'), 0);
  }
  expect(await page.title()).toBe(`${conversation} · Turnlog`);
  expect(requested).not.toContain('/planted.png');
});

test('the browser enforces the policy, and the tests would see its complaint', async () => {
  const tab = await open(server);
  await expect(tab.page.evaluate(() => (document.body.innerHTML = '<b>b</b>'))).rejects.toThrow(
    'TrustedHTML',
  );
  // The same server under its other name is another origin.
  const other = `${server.url.replace('127.0.0.1', 'localhost')}/health/live`;
  await expect(tab.page.evaluate((url) => fetch(url, { mode: 'no-cors' }), other)).rejects.toThrow(
    'Failed to fetch',
  );
  await expect.poll(() => tab.complaints.join('\n')).toContain('connect-src');
  await tab.page.close();
  tab.takeComplaints();
});

test('a wrong link says what is wrong', async () => {
  await server.chat('real').appendMessages({ messages: exchange('Hello.', 'Hi.') });
  const tab = await open(server, { conversation: 'real', view: 'nope', at: '-3', turn: '1e99', budget: 'x' });
  await expectText(tab.region('Turns'), 'Hello.');
  await tab.go({ conversation: 'real', view: 'summaries', at: 999 });
  await expectText(tab.region('Time travel'), 'Now.');
  await tab.go({ conversation: 'real', view: 'prompts', receipt: 'rcp_0' });
  await expectText(tab.page.getByRole('alert'), 'no such receipt');
  await tab.go({ conversation: 'Real' });
  await expectText(tab.main, 'No such conversation');
  await tab.expectAccessible();
  expect(new Set(tab.takeComplaints())).toEqual(new Set([expect.stringContaining('404')]));
});

test('it asks for a key when the server needs one, and says when the server is gone', async () => {
  const closed = await TestServer.start();
  onTestFinished(() => closed.close());
  await closed.client.conversation('private').appendMessages({ messages: exchange('Hello.', 'Hi.') });
  await closed.client.conversation('private').buildContext({ budget: 500 });
  const admin = closed.clientWith((await closed.client.createKey({ scopes: [...scopes] })).key);
  const reader = await admin.createKey({ scopes: ['read'] });

  const tab = await open(closed, { conversation: 'private' });
  const { page } = tab;
  const signIn = async (key: string) => {
    await page.getByLabel('API key').fill(key);
    await page.keyboard.press('Enter');
  };
  await signIn('wrong');
  await expectText(page.getByRole('alert'), 'does not know the API key');
  await tab.expectAccessible();
  await signIn(` ${reader.key} `);
  await expectText(tab.region('Turns'), 'Hello.');
  await page.reload();
  await tab.link('Prompts').click();
  await expectText(tab.main, 'use a key with the scope audit', 'The real prompt may differ');
  await expectText(tab.region('hybrid'), 'Turns verbatim');
  expect(await page.evaluate(() => location.href + JSON.stringify(localStorage))).not.toContain(reader.key);

  await admin.revokeKey({ keyId: reader.keyId });
  await expectText(tab.main, 'Your API key stopped working', 'has been revoked');
  await expectNoText(tab.main, 'Hello.');
  expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
  expect(tab.takeComplaints().filter((complaint) => !/status of 40[13]/.test(complaint))).toEqual([]);

  await signIn((await admin.createKey({ scopes: [...scopes] })).key);
  await expectText(tab.region('hybrid'), 'Turns verbatim');
  await closed.stop();
  await expectText(page.getByRole('alert'), 'This page may be out of date');
  await page.close();
  expect(tab.takeComplaints().filter((complaint) => !complaint.includes('net::ERR_'))).toEqual([]);
});
