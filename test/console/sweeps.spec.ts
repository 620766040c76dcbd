import { expect, test } from 'vitest';
import { hang, summarizerThat } from '../faults/fixtures.js';
import { fleet, promptOf, reason, refund, withSummary } from '../sweeps/fixtures.js';
import { eventually, expectCount, expectNoText, expectText, useBrowser } from './browser.js';
import { useServer } from './fixtures.js';

let isModelDown = false;
const server = useServer({
  memory: { summarizer: summarizerThat((_text, signal) => isModelDown && hang(signal)) },
});
const open = useBrowser();

test('a bad version is found from the overview, invalidated and rebuilt', async () => {
  const ids = await fleet(server.current.client, 27);
  await promptOf(server.chat(ids[0]!), true);
  const tab = await open(server);
  await tab.region('Summarizer versions in use').getByRole('link', { name: 'bad' }).click();
  await tab.expectAccessible();
  await tab.button('Find them').click();
  const [counts, findings] = [tab.page.locator('.sweep-counts'), tab.page.locator('.findings > li')];
  await expectText(tab.main, 'It changed nothing.');
  expect(await counts.locator('dd').allInnerTexts()).toEqual(['27', '27', '0', '1']);
  await expectCount(findings, 25);
  await tab.button('Next findings').click();
  await expectCount(findings, 2);
  await expectText(findings, 'turns 1–12, r1: valid');
  await tab.expectAccessible();

  await tab.button('Invalidate them…').click();
  await tab.page.getByLabel('Reason').fill(reason);
  await tab.button('Invalidate').dblclick();
  await expectText(tab.main, 'It took all of these out of prompts.', 'r1: invalid');
  expect((await promptOf(server.chat(ids[0]!))).text).not.toContain(refund);

  await tab.button('Rebuild them…').click();
  await tab.button('Rebuild').click();
  await expectText(tab.main, 'It rebuilt all of these', 'r1: replaced');
  await tab.link('Overview').click();
  await expectCount(tab.region('Sweeps').getByRole('listitem'), 3);
  await expectText(tab.region('Sweeps'), 'Invalidation', '27 summaries in 27 conversations');
  await tab.expectAccessible();
});

test('a sweep by text asks for the text again after a reload, can be stopped, and forgets an erased id', async () => {
  const text = 'The <b>parcel</b> was lost.';
  await withSummary(server.chat('ana@example.com'), 'other', text);
  const tab = await open(server, { sweep: 'new' });
  await tab.button('Find them').click();
  await expectText(tab.page.getByRole('alert'), 'Fill in a version, a text or a time.');
  await tab.page.getByLabel('A text that they hold').fill(text);
  await tab.button('Find them').click();
  await expectText(tab.main, 'It changed nothing.', text, 'ana@example.com');

  isModelDown = true;
  await tab.page.reload();
  await tab.link('a new sweep').click();
  await tab.page.getByLabel('A text that they hold').fill(text);
  await tab.button('Find them').click();
  await tab.button('Rebuild them…').click();
  await tab.page.getByLabel('Reason').fill(reason);
  await tab.button('Rebuild').click();
  await expectText(tab.main, 'Examined');
  await eventually(async () => (await server.chat('ana@example.com').listRepairs()).repairs).toHaveLength(1);
  await tab.expectAccessible();
  await tab.button('Stop the sweep').click();
  await expectText(tab.main, 'It was stopped after', 'r1: invalid');
  await expectNoText(tab.main, 'It rebuilt');

  await server.chat('ana@example.com').deleteConversation();
  await expectNoText(tab.main, 'ana@example.com');
});
