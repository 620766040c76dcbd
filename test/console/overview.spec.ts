import { expect, it, onTestFinished } from 'vitest';
import { chatter } from '../e2e/fixtures.js';
import { dayMs, SettableClock } from '../faults/fixtures.js';
import { TestServer } from '../support/server.js';
import { scripted } from '../usage/fixtures.js';
import { expectCount, expectText, useBrowser } from './browser.js';

const open = useBrowser();
const phone = { width: 390, height: 800 };

it('opens on an overview that says so when there is nothing, and reaches the list on a phone', async () => {
  const server = await TestServer.start();
  onTestFinished(() => server.close());
  await server.client.appendMessages({ conversationId: 'chat', messages: chatter(1) });
  const tab = await open(server);
  await tab.page.setViewportSize(phone);
  await expectText(
    tab.main,
    'No conversation has a summary that is failing.',
    'No summarizer call or recorded prompt was counted in the last 30 days.',
    'has no valid summary.',
  );
  await expectCount(tab.main.getByRole('img'), 0);

  await tab.link('Conversations').click();
  await tab.link(/^chat/).click();
  await expectText(tab.main, 'Question 1');
  await tab.link('Overview').click();
  await expectCount(tab.region('Usage'), 1);
});

it('charts each day, and shows the failing conversations and the versions in use', async () => {
  const { model, env } = await scripted();
  const clock = new SettableClock();
  clock.aheadMs = -10 * dayMs;
  const server = await TestServer.start({ env, memory: { clock } });
  onTestFinished(() => server.close());
  const chat = server.client.conversation('healthy');
  await chat.appendMessages({ messages: chatter(17) });
  const { summarizerVersion } = (await chat.compact({ wait: true })).summaries[0]!;
  const { tokens: earlier } = await chat.buildContext({ budget: 400, model: 'gpt-4o' });
  clock.aheadMs = 0;
  const { tokens: today } = await chat.buildContext({ budget: 400, model: 'gpt-4o' });
  await chat.buildContext({ budget: 400, model: 'gpt-4o' });
  model.always({ status: 503, message: '<b>Overloaded.</b>' });
  for (let index = 1; index <= 6; index++)
    await server.client.appendMessages({ conversationId: `failing-${index}`, messages: chatter(17) });
  await expect
    .poll(async () => (await server.client.listFailingConversations()).conversations, { timeout: 30_000 })
    .toHaveLength(6);

  const tab = await open(server);
  const chart = (title: string) => tab.page.getByRole('figure').filter({ hasText: title });
  await expectText(chart('Prompt tokens'), `${(earlier + 2 * today).toLocaleString('en')} sent`);
  await expectText(chart('Summarizer tokens'), '100 in', '10 out');
  const sent = chart('Prompt tokens').locator('.chart-columns [data-layer="0"]');
  const [lower, higher] = await sent.evaluateAll((bars) =>
    bars.map((bar) => bar.getBoundingClientRect().height),
  );
  expect(lower! / higher!).toBeCloseTo(earlier / (2 * today), 1);
  await expectText(tab.region('Summarizer versions in use'), '1 valid summary in 1 conversation');
  expect(await tab.link(summarizerVersion).getAttribute('href')).toBe(
    `#sweep=new&version=${summarizerVersion}`,
  );

  const failing = tab.region('Failing conversations');
  await expectText(failing, '<b>Overloaded.</b>', 'More are failing.');
  await tab.button('Show more failing').click();
  await expectCount(failing.getByRole('link'), 6);
  await tab.page.getByText('The numbers for each day').click();
  await expectCount(tab.page.getByRole('group', { name: 'Usage by day' }).getByRole('rowheader'), 30);
  await tab.page.setViewportSize(phone);
  await tab.expectAccessible();
  expect(await tab.page.locator('.overview').evaluate((page) => page.scrollWidth - page.clientWidth)).toBe(0);

  await tab.page.getByLabel('Period').selectOption('7');
  await expectText(chart('Prompt tokens'), `${2 * today} sent`);
  await expectText(chart('Summarizer tokens'), 'No model reported any tokens.');
  await failing.getByRole('link', { name: 'failing-1' }).click();
  await expectText(tab.page.getByRole('heading', { level: 1 }), 'failing-1');
});
