import { describe, expect, it } from 'vitest';
import type { Proposed } from '../events.js';
import { append, invalidate, rewind, summarize, turns } from '../testing/commands.js';
import { given, Past, type Step } from '../testing/given.js';
import { findSwept, invalidateSwept, rebuildSwept, type SweepFilter } from './swept.js';

const sweepId = 'swp_1';
const bad: SweepFilter = { sweepId, summarizerVersion: 'bad' };
const reason = 'A bad release.';

function by(summarizerVersion: string, publish: Step, more = {}): Step {
  return (past) => {
    const event = (publish as (past: Past) => Proposed)(past);
    return { ...event, data: { ...event.data, summarizerVersion, ...more } } as Proposed;
  };
}

// The leaves are 9 and 10, and their roll-up is 11.
const tree = [
  append(...turns(1, 4)),
  by('bad', summarize(1, 2)),
  summarize(3, 4),
  summarize(1, 4, { inputIds: [9, 10] }),
];
const found = (filter: SweepFilter, ...steps: Step[]) => findSwept(new Past(steps).state, filter);
const nothing = { summaries: [], dependents: [], published: [] };
const leafAndRollUp = {
  summaries: [{ summaryId: 9, summaryRevision: 1 }],
  dependents: [{ summaryId: 11, summaryRevision: 1 }],
  published: [9, 11],
};
const newLeaf = summarize(1, 2, { summaryId: 9 });
const newRollUp = summarize(1, 4, { summaryId: 11, inputIds: [9, 10] });

describe('a sweep finds', () => {
  it('what matches, valid or not, and what was built on it', () => {
    expect(found(bad, ...tree)).toEqual(leafAndRollUp);
    expect(found(bad, ...tree, invalidate(9))).toEqual(leafAndRollUp);
  });

  it('only what passes every filter', () => {
    expect(found({ ...bad, holding: new Set([10]) }, ...tree)).toEqual(nothing);
    expect(found({ ...bad, since: 1 }, ...tree)).toEqual(nothing);
    expect(found({ ...bad, since: 0, until: 0, holding: new Set([9, 10]) }, ...tree)).toEqual(leafAndRollUp);
  });

  it('a roll-up that still rests on a bad revision which has been replaced', () => {
    expect(found(bad, ...tree, newLeaf)).toEqual({ ...leafAndRollUp, summaries: [], published: [11] });
  });

  it('replaced and retracted revisions only when it is asked to', () => {
    for (const later of [[newLeaf, newRollUp], [rewind({ toTurn: 0 })]]) {
      expect(found(bad, ...tree, ...later)).toEqual(nothing);
      expect(found({ ...bad, includeReplaced: true }, ...tree, ...later)).toEqual(leafAndRollUp);
    }
  });

  it("an older release's copy in a fork, at any time before the fork", () => {
    const copy = by('bad', summarize(1, 2), { copyOf: { tag: 'source', revision: 9 } });
    const later: Step = (past) => ((past.now = 100), []);
    expect(found({ sweepId, until: 50 }, tree[0]!, later, copy).published).toEqual([9]);
    expect(found({ sweepId, since: 101 }, tree[0]!, later, copy).published).toEqual([]);
  });
});

describe('an invalidating sweep', () => {
  const sweep: Step = ({ state }) => invalidateSwept(state, bad, reason);

  it('invalidates what it finds, once', () => {
    given(...tree)
      .when(sweep)
      .thenEvents({ type: 'SummariesInvalidated', summaryIds: [9, 11], sweepId, content: { reason } });
    given(...tree, sweep)
      .when(sweep)
      .thenNothing();
  });
});

describe('a rebuilding sweep', () => {
  const sweep: Step = ({ state }) => rebuildSwept(state, bad, { reason });

  it('repairs once, and finds the same afterwards, even if the bad version wrote again', () => {
    const rebuilt = [...tree, sweep, by('bad', newLeaf), newRollUp];
    given(...rebuilt)
      .when(sweep)
      .thenNothing();
    expect(found(bad, ...rebuilt)).toEqual(leafAndRollUp);
  });

  it('also rebuilds an input that waits for a command, and would block the roll-up', () => {
    given(...tree, invalidate(10))
      .when(sweep)
      .thenEvents({ type: 'RepairStarted', plan: [9, 10, 11], sweepId });
  });

  it('forbids its text only in the summaries whose turns never said it', () => {
    const byText = { sweepId, holding: new Set([9, 10, 11]) };
    const saidIn =
      (...turns: [number, number][]): Step =>
      ({ state }) =>
        rebuildSwept(state, byText, { reason, phrase: { text: 'refund', saidIn: turns } });
    const forbidding = { type: 'RepairStarted', plan: [9, 10, 11], content: { mustNotInclude: ['refund'] } };
    given(...tree)
      .when(saidIn())
      .thenEvents({ ...forbidding, type: 'RepairStarted', summaryId: 9, alsoNamed: [10, 11] });
    given(...tree)
      .when(saidIn([1, 1]))
      .thenEvents({ ...forbidding, type: 'RepairStarted', summaryId: 10, alsoNamed: undefined });
    given(...tree)
      .when(saidIn([1, 4]))
      .thenEvents({ type: 'RepairStarted', forbiddenCount: 0, content: { mustNotInclude: [] } });
  });
});
