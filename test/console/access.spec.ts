import { beforeAll, expect, test } from 'vitest';
import type { Turnlog } from '#client';
import { type Scope, scopes } from '#contracts';
import { expectCount, expectText, type Tab, useBrowser } from './browser.js';
import { loseTheRule, sayAs, useServer } from './fixtures.js';

const server = useServer();
const open = useBrowser();

let admin: Turnlog;
let routes: Record<string, string>[];

beforeAll(async () => {
  const chat = server.chat('release');
  const { summaryIds, receiptId } = await loseTheRule(chat);
  const [summary = ''] = summaryIds;
  await chat.addPin({ text: 'Be brief.' });
  await sayAs(server.chat('clinic'), 'pia', 'I am allergic to quinces.');
  await server.chat('market').putConversation({ userId: 'pia' });
  const { memoryId } = await server.current.client.addMemory({ userId: 'pia', text: 'Keeps bees.' });
  const mended = server.chat('mended');
  const { summaryIds: mendedIds } = await loseTheRule(mended);
  const { repairId } = await mended.repairSummary({ summaryId: mendedIds[0]!, reason: 'Wrong', wait: true });
  await mended.invalidateSummary({ summaryId: mendedIds[0]!, reason: 'Wrong again' });
  const views: Record<string, string>[] = [
    { text: 'approval' },
    { view: 'why' },
    { view: 'why', text: 'approval' },
    { view: 'summaries', summary },
    { view: 'prompts' },
    { view: 'prompts', receipt: receiptId },
    { view: 'pins' },
    { view: 'log' },
  ];
  const report = {
    summarizerVersion: 'careless-v1',
    action: 'report',
    reason: 'A check',
    wait: true,
  } as const;
  const { sweepId } = await server.current.client.startSweep(report);
  routes = [
    {},
    { sweep: sweepId },
    { sweep: 'new' },
    ...views.map((view) => ({ conversation: 'release', ...view })),
    { conversation: 'mended', view: 'why', repair: repairId },
    { conversation: 'mended', view: 'summaries', summary: mendedIds[0]! },
    { conversation: 'market', view: 'why', text: 'quinces' },
    { conversation: 'market', view: 'summaries' },
    { user: 'pia' },
    { user: 'pia', memory: memoryId },
  ];
  admin = server.current.clientWith((await server.current.client.createKey({ scopes: [...scopes] })).key);
});

async function signIn(tab: Tab, key: string) {
  await tab.page.getByLabel('API key').fill(key);
  await tab.page.keyboard.press('Enter');
}

/** The browser logs each refused request. */
function expectOnlyRefusals(tab: Tab, status: string) {
  expect(
    tab.takeComplaints().filter((complaint) => !new RegExp(`status of ${status}`).test(complaint)),
  ).toEqual([]);
}

/** The names of the controls that need each scope. */
const controls: Partial<Record<Scope, RegExp>> = {
  write: /^(Pin|Unpin|Edit|Fork|Summarize|Add a|Add it|Correct|Forget|Share memories)/,
  repair: /^(Repair|Invalidate|Rebuild|Retry|Find them|Stop the sweep)/,
  erase: /^Redact/,
  audit: /^(Explain|Verify)/,
};

const scopesFor = (name: string) => scopes.filter((scope) => controls[scope]?.test(name));

test.each<{ granted: Scope[] }>([
  { granted: ['read'] },
  { granted: ['read', 'audit'] },
  { granted: ['read', 'write', 'erase'] },
  { granted: ['read', 'repair'] },
])('a key with $granted is offered what it allows and nothing else, in every view', async ({ granted }) => {
  const tab = await open(server);
  await signIn(tab, (await admin.createKey({ scopes: granted })).key);
  await expectCount(tab.button('Sign out'), 1);
  const offered = new Set<string>();
  for (const route of routes) {
    await tab.go(route);
    await tab.page.evaluate(() => new Promise(requestAnimationFrame));
    await expectCount(tab.page.locator('.spinner'), 0);
    expect(await tab.page.locator('.failure').allInnerTexts(), JSON.stringify(route)).toEqual([]);
    const names = await tab.main
      .locator('button, [role=switch]')
      .evaluateAll((all) => all.map((control) => control.ariaLabel ?? control.textContent.trim()));
    const needs = names.flatMap((name) => scopesFor(name).map((scope) => ({ name, scope })));
    expect
      .soft(
        needs.filter(({ scope }) => !granted.includes(scope)),
        JSON.stringify(route),
      )
      .toEqual([]);
    for (const { scope } of needs) offered.add(scope);
  }
  expect(offered).toEqual(new Set(granted.slice(1)));
  expectOnlyRefusals(tab, '401');
});

test('it says why a key does not work: no read scope, a rate limit, expiry, or another server', async () => {
  const expiring = await admin.createKey({
    scopes: ['read'],
    expiresAt: new Date(Date.now() + 4000).toISOString(),
  });
  const tab = await open(server, { conversation: 'release' });
  const { page } = tab;
  await signIn(tab, (await admin.createKey({ scopes: ['write', 'audit'] })).key);
  await expectText(page.getByRole('alert'), 'needs a key with the scope "read"');

  await signIn(tab, (await admin.createKey({ scopes: ['read'], requestsPerMinute: 3 })).key);
  await expectText(page.getByRole('alert'), 'This key is over its rate limit.');
  await tab.button('Sign out').click();
  await expectText(tab.main, 'This server needs an API key');
  await expectCount(page.getByRole('alert'), 0);

  const unknown = `${expiring.key.slice(0, 20)}${'0'.repeat(48)}`;
  for (const [key, why] of [
    [expiring.key, `expired at ${expiring.expiresAt}`],
    [unknown, 'does not know the API key'],
  ] as const) {
    await page.evaluate((kept) => sessionStorage.setItem('turnlog.apiKey', kept), key);
    await page.reload();
    await expectText(tab.main, 'Your API key stopped working', why);
  }
  await tab.expectAccessible();
  expectOnlyRefusals(tab, '(401|429)');
});
