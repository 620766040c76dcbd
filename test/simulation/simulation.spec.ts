import { expect, it, onTestFinished, vi } from 'vitest';
import { RequestIndex } from '#conversation';
import { Redactions } from '../../libs/memory/src/erasure/redactions.js';
import { RememberedUser } from '../../libs/memory/src/user-memory/memories/remembered-user.js';
import { simulate } from './simulate.js';

const faults = ['crash', 'crashAfterWrite', 'lostAcknowledgement', 'lateCommit', 'freeze', 'outage'];
const delays = ['laggingProjections', 'droppedProjections', 'slowSummary', 'failedSummary'];
const timing = ['clockAhead', 'clockBehind', 'hungSummarizer', 'shortPage'];
const events = ['MessageEdited', 'HistoryRewound', 'RepairEnded', 'ContentMasked', 'ConversationDeleted'];
const spans = ['SummaryPublished with span', 'SummaryPublished with lateResults'];
const memories = ['MemoryAsserted', 'MemoryAsserted as a correction', 'MemoryMarked', 'MemoryForgotten'];
const borrowing = [
  'a prompt recalls another conversation',
  'a prompt follows its sources while the projections lag',
  'a replay with borrowed text is not exact',
  ...['edited', 'rewound', 'erased', 'deleted', 'forgotten', 'reassigned', 'switched off'].map(
    (cause) => `a prompt follows a source that was ${cause}`,
  ),
];
const forks = [
  'a fork of a fork',
  'a fork with summaries',
  'a redaction reaches a fork',
  'a redaction reaches a source',
];

/** A test may run 200 seeds, on a core that it shares with other tests. */
const manySeeds = { timeout: 600_000 };

/** The first seed that fails, or else the last that was tried. */
async function firstFailure(lastSeed: number) {
  let [seed, run] = [1, await simulate(1)];
  while (!run.error && seed < lastSeed) run = await simulate(++seed);
  return { seed, run };
}

async function expectRepeats({ seed, run }: Awaited<ReturnType<typeof firstFailure>>) {
  const again = await simulate(seed);
  expect([again.fingerprint, String(again.error)]).toEqual([run.fingerprint, String(run.error)]);
}

it('keeps the promises under every kind of fault', manySeeds, async () => {
  const awaited = new Set([
    ...faults,
    ...delays,
    ...timing,
    ...events,
    ...spans,
    ...memories,
    ...borrowing,
    ...forks,
    'getReceipt ok',
    'a sweep invalidates',
  ]);
  // Any change to the order of work redraws a seed's faults, so the rarest may take more than 40 seeds to strike.
  for (let seed = 1; seed <= (awaited.size > 0 ? 200 : 40); seed++) {
    const { error, counts } = await simulate(seed);
    expect(error, `To see each step: npm run simulate -- --replay ${seed}`).toBeUndefined();
    for (const what of counts.keys()) awaited.delete(what);
  }
  expect([...awaited]).toEqual([]);
});

it('finds a planted fault, and replays the failing seed exactly', manySeeds, async () => {
  const forgetsKeys = vi.spyOn(RequestIndex.prototype, 'find').mockReturnValue(undefined);
  onTestFinished(() => forgetsKeys.mockRestore());
  const { seed, run } = await firstFailure(40);
  expect(String(run.error)).toMatch(/was recorded/);

  await expectRepeats({ seed, run });
  expect((await simulate(seed + 1)).fingerprint).not.toBe(run.fingerprint);
});

it(
  "finds a planted fault in the check across streams: a prompt does not ask its sources' logs",
  manySeeds,
  async () => {
    // oxlint-disable-next-line typescript/unbound-method -- It is called with its own `this` below.
    const { refresh } = RememberedUser.prototype;
    const trustsCatalog = vi.spyOn(RememberedUser.prototype, 'refresh').mockImplementation(function (
      this: RememberedUser,
    ) {
      return refresh.call(this, []);
    });
    onTestFinished(() => trustsCatalog.mockRestore());
    const failure = await firstFailure(200);
    expect(String(failure.run.error)).toMatch(/not lent to it|nor is lent to it|text that was erased/);
    await expectRepeats(failure);
  },
);

it(
  'finds a planted fault in forks: a redaction stays in the conversation that was asked',
  manySeeds,
  async () => {
    const skipsFamily = vi.spyOn(Redactions.prototype, 'inRelatives').mockResolvedValue();
    onTestFinished(() => skipsFamily.mockRestore());
    const { seed, run } = await firstFailure(200);
    // The fault can also show first in retention, so the seed must pass without it.
    expect(String(run.error)).toMatch(/can still be opened|expired early/);
    skipsFamily.mockRestore();
    expect((await simulate(seed)).error).toBeUndefined();
  },
);
