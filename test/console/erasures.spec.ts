import { expect, test } from 'vitest';
import { eventually, expectCount, expectNoText, expectText, type Tab, useBrowser } from './browser.js';
import { exchange, loseTheRule, sayAs, useServer } from './fixtures.js';

const server = useServer();
const openTab = useBrowser();

/** With a clock that the test can move on, to spare it the wait for a poll. */
async function open(route: Record<string, string>) {
  const tab = await openTab(server);
  await tab.page.clock.install();
  await tab.go(route);
  return tab;
}

const nextPoll = (tab: Tab) => tab.page.clock.fastForward(5000);

/** The address, the page and what its fields hold. */
const everythingIn = (tab: Tab) => () =>
  tab.page.evaluate(() => {
    const fields = document.querySelectorAll<HTMLInputElement>('input, textarea');
    return [
      location.href,
      document.documentElement.outerHTML,
      ...Array.from(fields, ({ value }) => value),
    ].join();
  });

test('a redacted turn leaves both searches, the address and its own reason', async () => {
  await server.chat('gate').appendMessages({ messages: exchange('The gate code is kumquat.', 'Noted.') });
  const tab = await open({ conversation: 'gate', text: 'kumquat' });
  const { page } = tab;
  await page.getByLabel('Find a conversation').fill('kumquat');
  await tab.button('Redact turn 1').click();
  await expectText(
    page.getByRole('dialog'),
    'Each word that it shares with the turn is stored as [redacted].',
  );
  await page.getByLabel('Reason').fill('Ticket 88: leaked kumquat');
  await tab.button('Redact for good').click();
  await expectText(page.getByRole('dialog'), 'Erased 2 messages.');
  await eventually(everythingIn(tab)).not.toMatch(/kumquat/i);
  await tab.button('Close').click();
  await tab.link('Log').click();
  await expectText(tab.main, 'Ticket 88: leaked [redacted]');
});

test("another client's redaction takes an open finding, the lost rules and a dialog off the screen", async () => {
  const chat = server.chat('release');
  await loseTheRule(chat);
  await chat.appendMessages({ messages: exchange('My badge is loquat.', 'Noted.') });
  const tab = await open({ conversation: 'release', view: 'why', text: 'loquat' });
  await expectText(tab.main, 'My badge is');
  await chat.redact({ text: 'loquat', reason: 'Private' });
  await nextPoll(tab);
  await eventually(everythingIn(tab)).not.toMatch(/loquat/);
  await expectText(tab.main, 'Text was just redacted', 'approval');
  await tab.expectAccessible();

  await chat.redact({ text: 'approval', loose: true, reason: 'Private' });
  await nextPoll(tab);
  await expectNoText(tab.main, 'approval');

  const { lastTurn } = await chat.appendMessages({ messages: exchange('I am in room medlar.', 'Noted.') });
  await tab.link('Transcript').click();
  await tab.button(`Edit turn ${lastTurn}`).click();
  await expectCount(tab.page.getByRole('dialog').getByRole('textbox').first(), 1);
  await chat.redact({ turns: [lastTurn], reason: 'Private' });
  await nextPoll(tab);
  await eventually(everythingIn(tab)).not.toMatch(/medlar/);
});

test("a redaction in a user's other conversation reaches a finding and a dialog that show its memory", async () => {
  await sayAs(server.chat('clinic'), 'pia', 'I am allergic to quinces.');
  await sayAs(server.chat('market'), 'pia', 'Hello.');
  const finding = await open({ conversation: 'market', view: 'why', text: 'allergic' });
  const user = await open({ user: 'pia' });
  await expectText(finding.main, 'quinces');
  await user.button('Correct').click();
  await server.chat('clinic').redact({ text: 'quinces', reason: 'Private' });
  for (const tab of [finding, user]) {
    await nextPoll(tab);
    await eventually(everythingIn(tab)).not.toMatch(/quinces/);
  }
  expect(finding.page.url()).toContain('allergic');
});
