import { expect, it, onTestFinished, vi } from 'vitest';
import { RequestIndex } from '#conversation';
import { simulate } from './simulate.js';

const faults = ['crash', 'crashAfterWrite', 'lostAcknowledgement', 'lateCommit', 'freeze', 'outage'];
const delays = ['laggingProjections', 'droppedProjections', 'slowSummary', 'failedSummary'];
const timing = ['clockAhead', 'clockBehind', 'hungSummarizer', 'shortPage'];
const events = ['MessageEdited', 'HistoryRewound', 'RepairEnded', 'ContentMasked', 'ConversationDeleted'];
const spans = ['SummaryPublished with span', 'SummaryPublished with lateResults'];

it('keeps the promises under every kind of fault', async () => {
  const awaited = new Set([...faults, ...delays, ...timing, ...events, ...spans, 'getReceipt ok']);
  // Any change to the order of work redraws a seed's faults, so the rarest may take more than 40 seeds to strike.
  for (let seed = 1; seed <= (awaited.size > 0 ? 200 : 40); seed++) {
    const { error, counts } = await simulate(seed);
    expect(error, `To see each step: npm run simulate -- --replay ${seed}`).toBeUndefined();
    for (const what of counts.keys()) awaited.delete(what);
  }
  expect([...awaited]).toEqual([]);
});

it('finds a planted fault, and replays the failing seed exactly', async () => {
  const forgetsKeys = vi.spyOn(RequestIndex.prototype, 'find').mockReturnValue(undefined);
  onTestFinished(() => forgetsKeys.mockRestore());
  let [seed, run] = [1, await simulate(1)];
  while (!run.error && seed < 40) run = await simulate(++seed);
  expect(String(run.error)).toMatch(/was recorded/);

  const again = await simulate(seed);
  expect([again.fingerprint, String(again.error)]).toEqual([run.fingerprint, String(run.error)]);
  expect((await simulate(seed + 1)).fingerprint).not.toBe(run.fingerprint);
});
