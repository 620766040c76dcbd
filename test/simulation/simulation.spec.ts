import { expect, it, onTestFinished, vi } from 'vitest';
import { RequestIndex } from '#conversation';
import { simulate } from './simulate.js';

const seeds = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

it('keeps the promises under every kind of fault', async () => {
  const happened = new Set<string>();
  for (const seed of seeds(40)) {
    const { error, counts } = await simulate(seed);
    expect(error, `To see each step: npm run simulate -- --replay ${seed}`).toBeUndefined();
    for (const what of counts.keys()) happened.add(what);
  }
  const faults = ['crash', 'crashAfterWrite', 'lostAcknowledgement', 'lateCommit', 'freeze', 'outage'];
  const delays = ['laggingProjections', 'droppedProjections', 'slowSummary', 'failedSummary'];
  const events = ['MessageEdited', 'HistoryRewound', 'RepairEnded', 'ContentMasked', 'ConversationDeleted'];
  expect([...happened]).toEqual(expect.arrayContaining([...faults, ...delays, ...events, 'getReceipt ok']));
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
