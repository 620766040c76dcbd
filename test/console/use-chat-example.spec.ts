import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, it, onTestFinished } from 'vitest';
import { collect } from '#contracts';
import { useAdapterWorld } from '../adapters/fixtures.js';
import { scratchFolder, spawnNode } from '../cli/run.js';
import { eventually, expectCount, expectNoText, expectText, type Tab, useBrowser } from './browser.js';

const open = useBrowser();
const world = useAdapterWorld();

async function startExample(env: Record<string, string>) {
  const child = spawnNode(['examples/use-chat/start.mjs'], { PORT: '0', ...env });
  const closed = once(child, 'close');
  let errors = '';
  child.stderr.on('data', (text) => (errors += text));
  onTestFinished(async () => {
    child.kill();
    await closed;
    expect(errors).toBe('');
  });
  const [line] = await Promise.race([once(createInterface({ input: child.stdout }), 'line'), closed]);
  expect(String(line), errors).toMatch(/^The chat is at/);
  return open({ url: /http:[^,]+/.exec(line)![0] });
}

const logOf = (tab: Tab) => tab.page.getByRole('log');
const expectIdle = (tab: Tab) => eventually(() => logOf(tab).getAttribute('aria-busy')).toBe('false');
const expectSidebar = (tab: Tab, titles: string[]) =>
  eventually(() => tab.page.getByRole('link').allInnerTexts()).toEqual(titles);

async function send(tab: Tab, text: string, reply: string) {
  await expectIdle(tab);
  await tab.page.getByLabel('Message').fill(text);
  await tab.button('Send').click();
  await expectText(logOf(tab), reply);
}

async function expectSameAfterReload(tab: Tab) {
  await expectIdle(tab);
  const before = await logOf(tab).innerText();
  await tab.page.reload();
  await eventually(() => logOf(tab).innerText()).toBe(before);
}

/** A step that the model holds back until it is released. */
function heldStep(text: string) {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  return { text, release, meanwhile: () => released };
}

it('streams, asks for approval, resumes, regenerates and branches, with Turnlog as its only database', async () => {
  const { turnlog } = world.options;
  const tab = await startExample({ TURNLOG_URL: turnlog.url, OPENAI_BASE_URL: world.model.baseUrl });
  const log = logOf(tab);

  const mild = heldStep('It is mild.');
  world.model.next(
    { text: 'Let me look.', call: { id: 'c1', name: 'weather', args: { city: 'Oslo' } } },
    mild,
  );
  await send(tab, 'Weather in Oslo?', '"degrees":14');
  await tab.page.reload();
  await expectText(log, 'Let me look.', '"degrees":14');
  mild.release();
  await expectText(log, 'It is mild.', 'gpt-4.1-mini');
  await expectCount(log.getByRole('article'), 2);

  const booked = heldStep('Room 12 is yours.');
  world.model.next(
    { text: 'I need your consent.', call: { id: 'c2', name: 'bookHotel', args: { city: 'Oslo' } } },
    booked,
  );
  await send(tab, 'Book a hotel.', 'Approve');
  await expectSameAfterReload(tab);
  await tab.expectAccessible();
  await tab.button('Approve').click();
  await expectText(log, '"room":12');
  await tab.page.reload();
  await expectText(log, 'I need your consent.', '"room":12');
  booked.release();
  await expectText(log, 'Room 12 is yours.');
  await expectCount(log.getByRole('article'), 4);

  world.model.next({ text: 'One two three', ending: 'hangs' });
  await send(tab, 'Count.', 'One two three');
  await tab.page.reload();
  await expectText(log, 'One two three');
  await tab.button('Stop').click();
  await expectSameAfterReload(tab);

  world.chat = turnlog.conversation(new URL(tab.page.url()).hash.slice(1));
  const events = await collect(world.chat.all('listEvents'));
  expect(events.filter(({ type }) => /Edited|Shortened|Rewound/.test(type))).toEqual([]);
  const replies = (await world.stored()).filter(({ message }) => message.role === 'assistant');
  expect(replies.map(({ receiptId }) => receiptId)).toEqual(Array(5).fill(expect.any(String)));

  world.model.next({ text: 'Four five six.' });
  await tab.button('Regenerate').last().click();
  await expectText(log, 'Four five six.');
  await expectNoText(log, 'One two three');
  await expectSameAfterReload(tab);

  await tab.button('Branch from here').first().click();
  await expectCount(log.getByRole('article'), 2);
  await expectSidebar(tab, ['↳ Weather in Oslo?', 'Weather in Oslo?']);
  await send(tab, 'And tomorrow?', 'OK.');
  expect(world.sent().join()).toMatch(/It is mild\.,user: And tomorrow\?$/);
  tab.page.once('dialog', (dialog) => void dialog.accept('Tomorrow'));
  await tab.button('Rename').click();
  await expectSidebar(tab, ['↳ Tomorrow', 'Weather in Oslo?']);

  await tab.link('Weather in Oslo?').click();
  await expectText(log, 'Four five six.');
  await send(tab, 'Thanks.', 'OK.');
  await expectSidebar(tab, ['Weather in Oslo?', '↳ Tomorrow']);
  tab.page.once('dialog', (dialog) => void dialog.accept());
  await tab.button('Delete').click();
  await expectSidebar(tab, ['↳ Tomorrow']);
});

it('runs with no key and no server', async () => {
  const tab = await startExample({ TURNLOG_DATABASE: join(scratchFolder(), 'turnlog.db') });
  await send(tab, 'A hotel in Rome, please.', 'Approve');
  await tab.button('Deny').click();
  await expectText(logOf(tab), 'Denied.', 'not allowed');
  await send(tab, 'Then a hotel in Oslo.', 'Approve');
  await send(tab, 'Or the weather in Oslo.', '"degrees":14');
  await expectText(logOf(tab), 'Not answered.');
  await expectCount(tab.button('Approve'), 0);
  await expectSameAfterReload(tab);
});
