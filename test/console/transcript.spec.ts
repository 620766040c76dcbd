import type { Locator } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { scopes } from '#contracts';
import { TestServer } from '../support/server.js';
import { eventually, expectCount, expectNoText, expectText, type Tab, useBrowser } from './browser.js';
import { appendLines, exchange, useServer } from './fixtures.js';
import { anthropicTurn, chatCompletionsTurn } from './sdk-turns.js';

const server = useServer();
const open = useBrowser();

async function quietChat(conversationId: string, instructions?: string) {
  const chat = server.chat(conversationId);
  await chat.putConversation({ instructions, settings: { autoSummarize: false } });
  return chat;
}

/** Whether it is what a click in its middle would hit: not folded away, clipped, covered or scrolled off. */
function isInSight(locator: Locator) {
  return locator.evaluateAll((elements) =>
    elements.some((element) => {
      const [box] = element.getClientRects();
      return (
        box && element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))
      );
    }),
  );
}

/** The first turn in sight, and how much of it is scrolled off. */
function placeOf(tab: Tab) {
  return tab.page.evaluate(() => {
    const scroller = document.querySelector('[aria-label=Turns]');
    const top = scroller?.getBoundingClientRect().top ?? 0;
    const cards = [...(scroller?.querySelectorAll<HTMLElement>('[data-turn]') ?? [])];
    const card = cards.find((each) => each.getBoundingClientRect().bottom > top + 1);
    return card && [Number(card.dataset.turn), Math.round((top - card.getBoundingClientRect().top) / 10)];
  });
}

/** The numbers on screen that run over two lines. */
function brokenNumbers(tab: Tab) {
  return tab.main.evaluate((main) => {
    const broken: string[] = [];
    const texts = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      for (const { index, 0: digits } of texts.currentNode.textContent!.matchAll(/\d[\d,]*\d/g)) {
        const range = new Range();
        range.setStart(texts.currentNode, index);
        range.setEnd(texts.currentNode, index + digits.length);
        if (new Set(Array.from(range.getClientRects(), ({ top }) => top)).size > 1) broken.push(digits);
      }
    }
    return broken;
  });
}

test('a turn shows names, errors, pictures and exact numbers, and says that it was edited', async () => {
  const chat = await quietChat('parts');
  await chat.appendMessages(await chatCompletionsTurn());
  await chat.appendMessages(await anthropicTurn());
  const call = '{"type":"tool_use","id":"t","name":"track","input":{"order":9876543210987654321}}';
  const messages = `[{"role":"user","content":"Track it."},{"role":"assistant","content":[${call}]}]`;
  await server.current.request('POST', '/v1/conversations/parts/messages', {
    body: `{"format":"anthropic","messages":${messages}}`,
  });

  const result = { role: 'user', content: [{ type: 'tool_result', tool_use_id: 't', content: 'Late.' }] };
  await chat.appendMessages({ format: 'anthropic', messages: [result] });
  const question = { role: 'user', content: 'Any news?' };
  const { receiptId = '' } = (
    await chat.buildContext({ budget: 20_000, format: 'anthropic', append: { messages: [question] } })
  ).receipt;
  await chat.appendMessages({ messages: [{ role: 'assistant', content: 'A storm.' }], receiptId });
  const parts = [
    { type: 'text', text: 'A storm.' },
    { type: 'source-url', sourceId: 's', url: 'https://ferry.example/storm' },
  ];
  await chat.saveUiReply({ receiptId, message: { id: 'a', role: 'assistant', parts } });

  const tab = await open(server, { conversation: 'parts', turn: 1 });
  const turns = tab.region('Turns');
  await expectText(turns, 'Maya', 'port: 北海', 'id: 1234567890123456789', 'order: 9876543210987654321');
  await expectText(turns.locator('[data-look=error]'), 'Sold out.', 'url_not_accessible');
  await expectNoText(turns, 'iVBOR');
  await expectText(turns, 'UI only', 'https://ferry.example/storm');
  await expectCount(turns.getByText('A storm.'), 1);
  const colours = () =>
    turns
      .locator('canvas')
      .evaluateAll((all: HTMLCanvasElement[]) =>
        all.map((one) => one.getContext('2d')!.getImageData(0, 0, 1, 1).data.join()),
      );
  await eventually(colours).toEqual(['255,0,0,255', '255,0,0,255']);
  await tab.expectAccessible();
  await tab.button('JSON of turn 3').click();
  await expectText(turns, '"order": 9876543210987654321');

  await expectNoText(turns, 'edited');
  await tab.button('Edit turn 3').click();
  await tab.page.getByRole('dialog').getByLabel('user').fill('Find it.');
  await tab.button('Save the new version').click();
  await expectText(turns.locator('[data-turn="3"]'), 'edited', 'Find it.');
  await tab.link('earlier version').click();
  await expectText(turns, 'Track it.');

  await tab.go({ conversation: 'parts', view: 'prompts', receipt: receiptId });
  await expectText(tab.page.locator('.messages'), 'order: 9876543210987654321');
  await tab.go({ conversation: 'parts', view: 'why', text: 'order' });
  await expectText(tab.page.locator('.trail'), 'order: 9876543210987654321');
  await tab.go({ conversation: 'parts', view: 'log' });
  await tab.page.locator('.events summary', { hasText: 'order: 9876543210987654321' }).click();
  await expectText(tab.main, '"order": 9876543210987654321');
});

test('a hit shows its match wherever it is and in whatever form, also on a phone', async () => {
  const chat = await quietChat('hits', 'Be brief.');
  await chat.putConversation({ userId: 'maya' });
  const filler = 'Nothing new on this line.\n'.repeat(300);
  const steps = Array.from({ length: 60 }, (_, step) => ({
    role: 'assistant',
    content: step === 40 ? 'The mice ran away.' : `Step ${step}.`,
  }));
  const parts = Array.from({ length: 50 }, (_, part) => ({
    type: 'text',
    text: part === 45 ? 'I bought two.' : 'Part.',
  }));
  await chat.appendMessages({
    messages: [
      { role: 'user', content: 'Work through it.' },
      ...steps,
      { role: 'user', content: parts },
      ...exchange(
        'Read the file.',
        `The code comes later.\n${filler}The code of the lockers is 4417.\n${filler}`,
      ),
      ...exchange('Look in C:\\notes\\today.', 'Done.'),
      ...exchange('Where is my parcel?', '{"port":"\\u5317\\u6d77\\u9053"} is all I have. ' + filler),
    ],
  });
  await appendLines(chat, 6, 120);

  const tab = await open(server, { conversation: 'hits' });
  const [results, turns] = [tab.region('Search results'), tab.region('Turns')];
  const expectShown = async (query: string, hasText: string) => {
    await tab.page.getByLabel('Search the turns').fill(query);
    await tab.page.keyboard.press('Enter');
    await eventually(() => isInSight(results.locator('mark', { hasText }))).toBe(true);
    await results.getByRole('listitem').first().getByRole('button').click();
    await eventually(() => isInSight(turns.locator('mark', { hasText }))).toBe(true);
  };
  await expectShown('mouse running', 'ran');
  await expectShown('buying', 'bought');
  await expectShown('Where is my parcel?', 'parcel');
  await expectShown('notes', 'notes');
  await expectShown('locker code', 'lockers');
  await tab.expectAccessible();
  await tab.link('Log').click();
  await tab.link('Transcript').click();
  await eventually(() => isInSight(turns.locator('mark', { hasText: 'lockers' }))).toBe(true);

  await tab.page.setViewportSize({ width: 390, height: 780 });
  await expectShown('run', 'ran');
  const { width, height } = (await turns.boundingBox())!;
  expect(Math.min(width, height)).toBeGreaterThan(250);
  expect(await tab.page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  expect(await brokenNumbers(tab)).toEqual([]);

  // The tab leads back to a search only until a redaction, which may have erased its words.
  await tab.link('Pins').click();
  const transcriptHref = () => tab.link('Transcript').getAttribute('href');
  expect(await transcriptHref()).toContain('text=run');
  await chat.redact({ text: 'mice', reason: 'private' });
  await eventually(transcriptHref).not.toContain('text=');
});

test("the reader's place survives the slider and other views, and a missing turn is explained", async () => {
  const chat = await quietChat('place');
  await appendLines(chat, 1, 320);
  await chat.rewind({ toTurn: 300 });
  const tab = await open(server, { conversation: 'place', turn: 100 });
  const place = () => placeOf(tab);
  await eventually(place).toEqual([100, 0]);
  await tab.page.locator('[data-turn="110"]').evaluate((card: HTMLElement) => {
    card.parentElement!.scrollTop = card.offsetTop + 30;
    return new Promise((scrolled) => card.parentElement!.addEventListener('scroll', scrolled));
  });

  const slideTo = async (revision: number) => {
    await tab.page.getByRole('slider', { name: 'Revision' }).fill(String(revision));
    await expectText(tab.page.locator('.chat-header'), `At revision ${revision}`);
  };
  await slideTo(200);
  await eventually(place).toEqual([110, 3]);
  await slideTo(50);
  await expectText(tab.main, 'Turn 100 came after this revision.', 'The last turn here is 48.', 'Line 48.');
  await tab.button('Back to now').click();
  await eventually(place).toEqual([110, 3]);

  await tab.link('Pins').click();
  await expectCount(tab.region('Turns'), 0);
  await tab.page.goBack();
  await eventually(place).toEqual([110, 3]);
  await tab.link('Log').click();
  await tab.button('Older').click();
  await expectText(tab.main, 'Events 224–273');
  await tab.link('Transcript').click();
  await eventually(place).toEqual([110, 3]);
  await tab.link('Log').click();
  await expectText(tab.main, 'Events 224–273');
  // A link to a turn still leads to that turn.
  await tab.go({ conversation: 'place', turn: 100 });
  await eventually(place).toEqual([100, 0]);

  await tab.go({ conversation: 'place', turn: 310 });
  await expectText(tab.main, 'Turn 310 was retracted. The last turn is 300.');
  await tab.page.getByLabel('Go to turn').fill('321');
  await tab.page.keyboard.press('Enter');
  await expectText(tab.main, 'Turn 321 does not exist. The last turn is 300.');
  await tab.button('First').click();
  await expectCount(tab.page.locator('.banner'), 0);
});

test('a past revision has its own text, instructions and counts', async () => {
  const chat = await quietChat('past', 'Answer in French.');
  await chat.appendMessages({ messages: exchange('The gate code is 5521.', 'Noted. '.repeat(6000)) });
  const then = await chat.getConversation();
  await chat.putConversation({ instructions: 'Answer in Dutch.' });
  await chat.editTurn({ turn: 1, messages: exchange('The gate code is 6632.', 'Noted.') });
  await appendLines(chat, 2, 5);

  const tab = await open(server, { conversation: 'past', at: then.revision, text: 'gate code' });
  const header = tab.page.locator('.chat-header');
  await expectText(tab.region('Search results'), '5521');
  await expectNoText(tab.main, '6632');
  await expectText(header, '1 turn\n', `${then.tokens.toLocaleString('en')} tokens`);
  await tab.page.locator('.instructions summary').click();
  await expectText(tab.main, 'Answer in French.');
  for (const width of [390, 1280]) {
    await tab.page.setViewportSize({ width, height: 800 });
    expect(await brokenNumbers(tab)).toEqual([]);
  }

  await tab.button('Back to now').click();
  await expectText(tab.region('Search results'), '6632');
  await expectText(tab.main, '5 turns', 'Answer in Dutch.');
});

test('an open log checks again as it grows and as time passes, or says that its verdict is out of date', async () => {
  const [short, long] = [await quietChat('short'), await quietChat('long')];
  await appendLines(short, 1, 3);
  await appendLines(long, 1, 10_000);
  const tab = await open(server);
  await tab.page.clock.install();
  await tab.go({ conversation: 'short', view: 'log' });
  const verification = tab.region('Verification');
  await expectText(verification, 'Verified', '5 events, and 0 events');
  await appendLines(short, 4, 4);
  await tab.page.clock.fastForward(2000);
  await expectText(verification, '6 events, and 0 events');
  // A recorded prompt adds no event.
  await short.buildContext({ budget: 500 });
  await tab.page.clock.fastForward(30_000);
  await expectText(verification, '1 event of recorded prompts', 'Verified');

  await tab.go({ conversation: 'long', view: 'log' });
  await expectText(verification, 'Verifying reads all 10,002 events');
  await tab.button('Verify').click();
  await expectText(verification, 'Verified');
  await appendLines(long, 10_001, 10_002);
  await tab.page.clock.fastForward(2000);
  await expectText(verification, 'Out of date', 'The log has since grown by 2 events.');
  await expectNoText(verification, 'Verified');
});

test('a key is offered only what its scopes allow', async () => {
  const closed = await TestServer.start();
  onTestFinished(() => closed.close());
  const chat = closed.client.conversation('scoped');
  const { receipt } = await chat.buildContext({
    budget: 500,
    append: { messages: exchange('Hello.', '').slice(0, 1) },
  });
  await chat.appendMessages({
    messages: [{ role: 'assistant', content: 'Hi.' }],
    receiptId: receipt.receiptId,
  });
  const admin = closed.clientWith((await closed.client.createKey({ scopes: [...scopes] })).key);

  const tab = await open(closed, { conversation: 'scoped' });
  const offered = async (scope: (typeof scopes)[number]) => {
    await tab.page.getByLabel('API key').fill((await admin.createKey({ scopes: ['read', scope] })).key);
    await tab.page.keyboard.press('Enter');
    await expectText(tab.region('Turns'), 'Hi.');
    const controls = await tab.page
      .locator('.turn :is(button, .message a), .toolbar .push')
      .allTextContents();
    await tab.go({ conversation: 'scoped', view: 'log', at: 2 });
    await expectText(tab.main, scope === 'audit' ? 'Verified' : 'use a key with the scope audit');
    await tab.go({ conversation: 'scoped' });
    await tab.button('Sign out').click();
    return controls;
  };
  expect(await offered('write')).toEqual(['Pin', 'Edit', 'Fork from here', 'JSON']);
  expect(await offered('erase')).toEqual(['Redact a text…', 'Redact', 'JSON']);
  expect(await offered('audit')).toEqual(['JSON', 'its prompt']);
  expect(tab.takeComplaints().filter((complaint) => !complaint.includes('status of 401'))).toEqual([]);
});
