import { expect, test } from 'vitest';
import { JsonText } from '#contracts';
import { eventually, expectCount, expectNoText, expectText, useBrowser } from './browser.js';
import { exchange, useServer } from './fixtures.js';

const server = useServer();
const open = useBrowser();

test('a turn is pinned and unpinned', async () => {
  const chat = server.chat('pins');
  await chat.appendMessages({ messages: exchange('Quote prices in euros.', 'I will.') });
  const tab = await open(server, { conversation: 'pins' });
  await tab.button('Pin turn 1').click();
  await tab.button('Pin to every prompt').click();
  await expectCount(tab.page.getByRole('dialog'), 0);
  await tab.link('Pins').click();
  await expectText(tab.main, 'Quote prices in euros.', 'from turn 1');
  await tab.expectAccessible();

  await tab.button('Unpin').click();
  await expectText(tab.main, 'Nothing is pinned');
  expect((await chat.listPins()).pins).toEqual([]);
});

test('an edit changes one text and keeps every other byte, while the conversation goes on', async () => {
  const chat = server.chat('edits');
  const sent = [
    '{"role":"user","content":"How do I get there?\\r\\nBe brief."}',
    '{"role":"assistant", "content":[{"type":"text","text":"Take the ferry."},{"type":"tool_use","id":"t1","name":"book","input":{"2":1,"1":12345678901234567890}}]}',
    '{"role":"user","content":[{"type":"tool_result","tool_use_id":"t1","content":"Booked"}]}',
  ];
  await chat.appendMessages({ format: 'anthropic', messages: sent.map((json) => new JsonText(json)) });
  const tab = await open(server, { conversation: 'edits' });
  await expectText(tab.region('Turns'), 'tool_use · book', 'Booked');

  await tab.button('Edit turn 1').click();
  await tab.page.getByRole('textbox', { name: 'assistant' }).fill('Take the "train".');
  await tab.expectAccessible();
  await chat.appendMessages({ messages: exchange('Thanks.', 'Safe trip.') });
  await tab.button('Save the new version').click();
  await expectText(tab.region('Turns'), 'Take the "train".', 'Safe trip.');

  const { text } = await server.current.request('GET', '/v1/conversations/edits/turns');
  for (const json of sent) expect(text).toContain(json.replace('ferry', '\\"train\\"'));
});

test('an edit in a turn of mixed formats leaves the reply its thinking, model and receipt', async () => {
  const chat = server.chat('mixed');
  const append = { messages: [{ role: 'user', content: 'Legs of a spidr?' }] };
  const { receiptId } = (await chat.buildContext({ budget: 500, append })).receipt;
  const content = [
    { type: 'thinking', thinking: 'Count them.', signature: 'c2ln' },
    { type: 'text', text: 'Eight.' },
  ];
  await chat.appendMessages({
    format: 'anthropic',
    messages: [{ role: 'assistant', content }],
    model: 'm',
    receiptId,
  });
  const [, reply] = (await chat.listTurns()).turns[0].messages;
  const tab = await open(server, { conversation: 'mixed' });
  await tab.button('Edit turn 1').click();
  await tab.page.getByRole('textbox', { name: 'user' }).fill('Legs of a spider?');
  await tab.button('Save the new version').click();
  await expect.poll(async () => JSON.stringify(await chat.listTurns())).toContain('spider');
  expect((await chat.listTurns()).turns[0].messages[1]).toEqual(reply);
});

test('an edit never overwrites a change that was made meanwhile', async () => {
  const chat = server.chat('race');
  await chat.appendMessages({ messages: exchange('Which way?', 'North.') });
  const tab = await open(server, { conversation: 'race' });
  await tab.button('Edit turn 1').click();
  await tab.page.getByRole('textbox', { name: 'user' }).fill('Which way now?');
  await chat.editTurn({ turn: 1, messages: exchange('Which way?', 'South.') });
  await tab.button('Save the new version').click();
  await expectText(tab.page.getByRole('alert'), 'This turn has changed');
  expect(JSON.stringify(await chat.listTurns())).toContain('South.');
});

test('a redacted text and a redacted turn leave the page, also at past revisions', async () => {
  const chat = server.chat('secrets');
  await chat.appendMessages({
    messages: [
      ...exchange('The gate code is kumquat.', 'Noted.'),
      ...exchange('I live on Elm Street.', 'Noted.'),
    ],
  });
  const { revision } = await chat.getConversation();
  const tab = await open(server, { conversation: 'secrets' });
  const { page } = tab;

  await tab.button('Redact a text…').click();
  await page.getByLabel('Text to erase').fill('KUM-QUAT');
  await page.getByLabel('Reason').fill('A secret');
  await tab.button('Redact for good').click();
  await expectText(page.getByRole('dialog'), 'Nothing was erased: the text was not found.');
  await tab.button('Close').click();

  await tab.button('Redact a text…').click();
  await page.getByLabel('Text to erase').fill('KUM-QUAT');
  await page.getByLabel('Ignore case').check();
  await page.getByLabel('Reason').fill('A secret');
  await tab.expectAccessible();
  await tab.button('Redact for good').click();
  await expectText(page.getByRole('dialog'), 'Erased 1 message. Redacted in 1 turn.');
  await page.keyboard.press('Escape');
  await expectText(tab.region('Turns'), 'The gate code is [redacted].', 'partly redacted');

  await tab.button('Redact turn 2').click();
  await page.getByLabel('Reason').fill('An address');
  await page.keyboard.press('Enter');
  await tab.button('Close').click();
  await expectText(tab.region('Turns'), 'Its messages were redacted');

  await tab.go({ conversation: 'secrets', view: 'log', at: revision });
  await expectText(tab.main, 'text erased');
  await expectNoText(tab.main, 'kumquat');
  await expectNoText(tab.main, 'Elm Street');
});

test('the lists show the first question as a title, until its turn is redacted', async () => {
  const messages = [...exchange('Is Tromsø cold?', 'Yes.'), ...exchange('And Bergen?', 'Wet.')];
  await server.chat('untitled').appendMessages({ userId: 'user-north', messages });
  const tab = await open(server, { user: 'user-north' });
  await expectText(tab.page.locator('.user-conversations'), 'Is Tromsø cold?');

  await tab.go({ conversation: 'untitled' });
  const list = tab.page.locator('.conversation-list');
  await tab.page.getByLabel('Find a conversation').fill('tromsø');
  await expectText(list, 'Is Tromsø cold?', 'user-north');
  await tab.page.getByLabel('Find a conversation').fill('untitled');
  await tab.button('Redact turn 1').click();
  await tab.page.getByLabel('Reason').fill('A place');
  await tab.page.keyboard.press('Enter');
  await expectText(list, 'And Bergen?');
  await expectNoText(list, 'Tromsø');
});

test('a conversation is found by part of its id, user or title, beyond the first page', async () => {
  await server.chat('Oldest').putConversation({ userId: 'user-77', metadata: { title: 'Lisbon trip' } });
  await Promise.all(
    Array.from({ length: 120 }, (_, index) => server.chat(`filler-${index}`).putConversation()),
  );
  const tab = await open(server);
  const search = tab.page.getByLabel('Find a conversation');
  const listed = () => tab.page.locator('.conversation-list strong').allInnerTexts();
  await eventually(listed).toHaveLength(50);
  for (const text of [' oldes ', 'ser-77', 'LISBON']) {
    await search.fill(text);
    await eventually(listed).toEqual(['Oldest']);
    await search.fill('nothing like it');
    await expectText(tab.page.getByRole('status'), 'No match in');
  }
  await search.fill('Oldest');
  await search.press('Enter');
  await expectText(tab.main, 'No turns');
  await tab.link('Summaries').click();
  await expectText(tab.main, 'No summaries yet');
  await tab.expectAccessible();
});

test('the theme follows the system until one is chosen, and the choice is kept', async () => {
  const tab = await open(server);
  const { page } = tab;
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await background()).not.toBe(light);
  await page.getByLabel('Theme').selectOption('light');
  await page.reload();
  await tab.button('Shortcuts').waitFor();
  await eventually(background).toBe(light);

  await page.keyboard.press('?');
  await expectText(page.getByRole('dialog'), 'Keyboard shortcuts');
  await tab.expectAccessible();
});
