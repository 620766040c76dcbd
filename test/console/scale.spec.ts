import { expect, test } from 'vitest';
import { eventually, expectCount, expectText, type Tab, useBrowser } from './browser.js';
import { appendLines, exchange, publishChain, useServer } from './fixtures.js';

const server = useServer();
const open = useBrowser();

/** The turns that are drawn, and those of them that are in sight. */
function turnsOf(tab: Tab) {
  return tab.region('Turns').evaluate((scroller) => {
    const { top, bottom } = scroller.getBoundingClientRect();
    const cards = [...scroller.querySelectorAll<HTMLElement>('[data-turn]')];
    const inSight = cards.filter((card) => {
      const box = card.getBoundingClientRect();
      return box.bottom > top + 1 && box.top < bottom;
    });
    const numbers = (some: HTMLElement[]) => some.map((card) => Number(card.dataset.turn));
    return { drawn: numbers(cards), inSight: numbers(inSight) };
  });
}

const inSight = (tab: Tab) => async () => (await turnsOf(tab)).inSight;

/** Scrolls a step at a time, and answers how far any turn strayed from where the step should have put it. */
function scrollTo(tab: Tab, target: number, stepPx: number) {
  return tab.region('Turns').evaluate(
    async (scroller, [turn, step]) => {
      const frame = () => new Promise((done) => requestAnimationFrame(done));
      let strayPx = 0;
      while (!scroller.querySelector(`[data-turn="${turn}"]`)) {
        const cards = [...scroller.querySelectorAll<HTMLElement>('[data-turn]')];
        const card = cards.find(({ offsetTop }) => offsetTop >= scroller.scrollTop)!;
        scroller.scrollTop += step;
        const expected = card.getBoundingClientRect().top;
        await frame();
        await frame();
        strayPx = Math.max(strayPx, Math.abs(card.getBoundingClientRect().top - expected));
      }
      return strayPx;
    },
    [target, stepPx] as const,
  );
}

test('any of 100,000 turns is in reach, with at most 150 drawn and no jump while pages come and go', async () => {
  const chat = server.chat('long');
  await chat.putConversation({ settings: { autoSummarize: false } });
  await appendLines(chat, 1, 100_000);
  const tab = await open(server, { conversation: 'long' });
  await eventually(inSight(tab)).toContain(100_000);

  await tab.page.keyboard.press('g');
  await tab.page.keyboard.type('54321\n');
  await eventually(async () => (await inSight(tab)())[0]).toBe(54_321);
  await expectText(tab.page.locator('[data-highlighted=true]'), 'Line 54321.');

  expect(await scrollTo(tab, 54_050, -600)).toBeLessThan(1.5);
  expect(await scrollTo(tab, 54_350, 600)).toBeLessThan(1.5);
  const { drawn } = await turnsOf(tab);
  expect(drawn).toEqual(Array.from({ length: 150 }, (_, index) => drawn[0]! + index));

  await tab.page.getByRole('slider', { name: 'Turn' }).fill('7000');
  await eventually(inSight(tab)).toContain(7000);
  await tab.button('First').click();
  await eventually(inSight(tab)).toContain(1);
});

test('the transcript steps over a rewind, follows the end, and leaves a reader further up in place', async () => {
  const chat = server.chat('live');
  await chat.putConversation({ settings: { autoSummarize: false } });
  await appendLines(chat, 1, 3000);
  await chat.rewind({ toTurn: 60 });
  await appendLines(chat, 3001, 3002);
  const tab = await open(server, { conversation: 'live' });
  await eventually(async () => (await inSight(tab)()).slice(-4)).toEqual([59, 60, 3001, 3002]);

  await appendLines(chat, 3003, 3040);
  await eventually(inSight(tab)).toContain(3040);

  let pagesRead = 0;
  tab.page.on('request', (request) => (pagesRead += Number(request.url().includes('/turns?'))));
  await appendLines(chat, 3041, 6000);
  await eventually(inSight(tab)).toContain(6000);
  expect(pagesRead).toBeLessThan(30);

  await tab.go({ conversation: 'live', turn: 30 });
  await eventually(async () => (await inSight(tab)())[0]).toBe(30);
  await chat.editTurn({ turn: 29, messages: exchange('Line 29.', 'A taller\nturn\nabove.') });
  await expectText(tab.region('Turns'), 'A taller');
  expect((await inSight(tab)())[0]).toBe(30);
});

test('a large tree groups what is too narrow to read, and leads to an invalid summary', async () => {
  const chat = server.chat('wide');
  await chat.putConversation({ settings: { leafTurns: 2, keepTurns: 1 } });
  const answer =
    'The parcel left the warehouse this morning, and the carrier expects to deliver it on Friday. ';
  const messages = Array.from({ length: 401 }, (_, index) => exchange(`Order ${index}?`, answer.repeat(3)));
  await chat.appendMessages({ messages: messages.flat() });
  const { summaries } = await chat.compact({ wait: true });
  const leaf = summaries.find(({ level, firstTurn }) => level === 0 && firstTurn === 201)!;
  await chat.invalidateSummary({ summaryId: leaf.summaryId, reason: 'Wrong' });

  const tab = await open(server, { conversation: 'wide', view: 'summaries' });
  await expectText(tab.region('Summary tree'), `${summaries.length} summaries`);
  expect(await tab.page.locator('.tree-bar').count()).toBeLessThan(summaries.length / 4);
  await tab.expectAccessible();
  await tab
    .button(/ 1 invalid \(zoom in\)$/)
    .last()
    .click();
  await expectCount(tab.link('Leaf r1 201–202 invalid'), 1);

  await tab.button('All').click();
  await tab.button('Next invalid').click();
  await expectText(tab.page.locator('a.tree-bar[aria-current]'), '201–202');
});

test('a rolling chain with a level for each summary is paged', async () => {
  const chat = server.chat('deep');
  await chat.putConversation({ settings: { autoSummarize: false } });
  const messages = Array.from({ length: 31 }, () =>
    exchange('What is new?', 'Nothing has changed since the last time.'),
  );
  await chat.appendMessages({ messages: messages.flat() });
  const links = Array.from({ length: 30 }, (_, index) => ({ lastTurn: index + 1, text: 'Quiet.' }));
  const [summary = ''] = await publishChain(chat, links);
  const tab = await open(server, { conversation: 'deep', view: 'summaries', summary });
  await expectCount(tab.link(/^Leaf r1 1 valid/), 1);
  await expectCount(tab.page.locator('.tree-bar'), 8);
  await tab.button('22 above').click();
  await expectCount(tab.button('8 below'), 1);
});
