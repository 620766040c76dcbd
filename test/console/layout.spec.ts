import { beforeAll, expect, test } from 'vitest';
import { expectCount, type Tab, useBrowser } from './browser.js';
import { exchange, sayAs, useServer } from './fixtures.js';

const server = useServer();
const open = useBrowser();

const conversation = 'support-2027-01-02-escalated-from-the-billing-team';
const user = 'alexandra.konstantinopoulou@a-rather-long-company.example';
let routes: Record<string, string>[];

beforeAll(async () => {
  const chat = server.chat(conversation);
  await sayAs(chat, user, 'I am allergic to quinces.');
  await chat.putConversation({ settings: { budget: 128_000, leafTurns: 40 } });
  const answer = 'The parcel left the warehouse this morning, and the carrier expects it on Friday. '.repeat(
    70,
  );
  await chat.appendMessages({
    messages: Array.from({ length: 130 }, () => exchange('Any news?', answer)).flat(),
  });
  await chat.addPin({ text: answer });
  await chat.compact({ wait: true });
  const { receipt } = await chat.buildContext();
  const views: Record<string, string>[] = [
    {},
    { view: 'summaries', summary: receipt.parts.find(({ kind }) => kind === 'summary')!.summaryId! },
    { view: 'prompts' },
    { view: 'prompts', receipt: receipt.receiptId! },
    { view: 'pins' },
    { view: 'log' },
  ];
  routes = [{}, ...views.map((view) => ({ conversation, ...view })), { user }];
});

/** Numbers that run over two lines, outside what users wrote, and anything that makes the page scroll sideways. */
async function faultsOf({ page }: Tab) {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await expectCount(page.locator('.spinner'), 0);
  return page.evaluate(() => {
    const faults: string[] = [];
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let node = texts.nextNode(); node; node = texts.nextNode()) {
      if (node.parentElement!.closest('.text')) continue;
      for (const { index, 0: number } of node.textContent!.matchAll(/(?<!\w)\d[\d,.]*\d(?!\w)/g)) {
        const range = new Range();
        range.setStart(node, index);
        range.setEnd(node, index + number.length);
        const lines = new Set(Array.from(range.getClientRects(), ({ top }) => Math.round(top)));
        if (lines.size > 1) faults.push(`${number} breaks in ${node.parentElement!.outerHTML.slice(0, 200)}`);
      }
    }
    for (const box of document.querySelectorAll('html, dialog'))
      if (box.scrollWidth > box.clientWidth) faults.push(`${box.tagName} scrolls sideways`);
    return faults;
  });
}

test('no number breaks, and no view or dialog is wider than the screen, at 1280 and 390 px', async () => {
  const tab = await open(server);
  const check = async (place: string) => {
    for (const width of [1280, 390]) {
      await tab.page.setViewportSize({ width, height: 800 });
      expect.soft(await faultsOf(tab), `${place} at ${width} px`).toEqual([]);
    }
  };
  for (const route of routes) {
    await tab.go(route);
    await check(JSON.stringify(route));
  }
  for (const name of ['Redact a text…', 'Add a memory', 'Forget']) {
    await tab.button(name).click();
    await check(name);
    await tab.page.keyboard.press('Escape');
  }
});
