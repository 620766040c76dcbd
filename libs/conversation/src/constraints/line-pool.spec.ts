import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Constraint } from '../summaries/summary-content.js';
import { LinePool, fitLines } from './line-pool.js';
import type { SummaryLine } from './summary-lines.js';
import { aged } from './work-lines.js';

const rule = (turn: number, weight: number, terms = `topic${turn}`): Constraint => ({
  quote: `Rule ${turn}`,
  turn,
  weight,
  subject: { terms: terms.split(' ').filter(Boolean) },
});
const correction = (turn: number, terms: string): Constraint => {
  const plain = rule(turn, 25, terms);
  return { ...plain, subject: { terms: plain.subject!.terms, amends: true } };
};
const keptTurns = (constraints: Constraint[], count: number) =>
  fitLines(constraints, count, () => 1).map(({ turn }) => turn);

describe('fitLines', () => {
  it('keeps required quotes, then the heaviest, in turn order', () => {
    expect(keptTurns([rule(4, 90), { ...rule(3, 10), required: true }, rule(2, 60), rule(1, 80)], 3)).toEqual(
      [1, 3, 4],
    );
  });

  it('gives the opening first claim on a share of the budget, and no more', () => {
    const opening = [30, 31, 32, 33, 34].map((weight) => ({ ...rule(weight, weight), turn: 1 }));
    const later = Array.from({ length: 20 }, (_, index) => rule(index + 3, 90));
    expect(keptTurns([...opening, ...later], 10)).toEqual([1, 1, 1, 3, 4, 5, 6, 7, 8, 9]);
  });

  it('gives turn 2 no such claim where the user spoke in turn 1', () => {
    const later = Array.from({ length: 20 }, (_, index) => rule(index + 3, 90));
    expect(keptTurns([rule(1, 30), rule(2, 30), ...later], 7)).toEqual([1, 3, 4, 5, 6, 7, 8]);
    expect(keptTurns([rule(2, 30), ...later], 7)).toEqual([2, 3, 4, 5, 6, 7, 8]);
  });

  it('keeps every required quote before the correction of any', () => {
    const required = [rule(3, 90, 'budge #money'), rule(5, 10)].map((own) => ({
      ...own,
      required: true as const,
    }));
    const lines = [...required, correction(4, '#money'), rule(6, 99)];
    expect(keptTurns(lines, 2)).toEqual([3, 5]);
    expect(keptTurns(lines, 3)).toEqual([3, 4, 5]);
  });

  it("lets nobody's budget correct another's", () => {
    const [mara, tomas] = [{ ...rule(3, 90, 'budge #money'), speaker: 'Mara' }, correction(9, '#money')];
    expect(keptTurns([mara, { ...tomas, speaker: 'Tomas' }], 1)).toEqual([3]);
    expect(keptTurns([mara, { ...tomas, speaker: 'Mara' }], 1)).toEqual([9]);
  });

  it('keeps no job without the later one, though they share no word', () => {
    expect(
      keptTurns([rule(3, 90, 'north baker #job'), rule(4, 80), rule(9, 50, 'conto freig #job')], 2),
    ).toEqual([3, 9]);
  });

  it('takes a wordy remark with a price in it for no correction of a budget', () => {
    const wordy = { ...correction(9, 'a b c d e f g h i j #money'), weight: 50 };
    expect(keptTurns([rule(3, 90, 'budge #money'), rule(4, 80), wordy], 2)).toEqual([3, 4]);
  });

  it('keeps the latest saying of a repeated quote', () => {
    expect(keptTurns([rule(1, 90), rule(2, 80), { ...rule(1, 90), turn: 3 }], 9)).toEqual([2, 3]);
  });

  it('passes over a quote that is too long for one that fits', () => {
    expect(fitLines([rule(1, 90), rule(2, 50)], 5, ({ turn }) => (turn === 1 ? 6 : 5))).toEqual([
      rule(2, 50),
    ]);
  });

  it('keeps no statement where a hard rule did not fit', () => {
    const fact = { field: 'facts', quote: 'It rains.', turn: 4, weight: 0, worth: 40 } as const;
    const cost = ({ turn }: Constraint) => (turn === 3 ? 6 : 5);
    expect(fitLines([rule(3, 90), fact], 5, cost)).toEqual([]);
    expect(fitLines([rule(3, 60), fact], 5, cost)).toEqual([fact]);
  });

  it('keeps a light correction with its rule, or the correction alone', () => {
    const constraints = [rule(1, 90, 'budge #money'), rule(2, 80), correction(3, '#money')];
    expect(keptTurns(constraints, 2)).toEqual([1, 3]);
    expect(keptTurns(constraints, 1)).toEqual([3]);
  });

  it('keeps a later rule on the same subject with the earlier one', () => {
    expect(
      keptTurns(
        [rule(1, 90, 'email custo #approval'), rule(2, 80), rule(90, 50, 'refun email #approval')],
        2,
      ),
    ).toEqual([1, 90]);
  });

  it('keeps a wordy correction with its rule among closer rules of the same kind', () => {
    const limits = [10, 11, 12, 13, 14].map((turn) => rule(turn, 80, `thing${turn} #priceLimit #money`));
    const constraints = [rule(3, 90, 'budge #priceLimit #money'), correction(4, 'talk husba stret #money')];
    for (let count = 1; count <= 7; count++) {
      const kept = keptTurns([...constraints, ...limits], count);
      expect(kept.includes(3) && !kept.includes(4)).toBe(false);
    }
  });

  it('ties a retraction only to what was just said', () => {
    expect(keptTurns([rule(1, 90), rule(8, 80), rule(9, 70), correction(10, '')], 1)).toEqual([1]);
    expect(keptTurns([rule(1, 70), rule(9, 90), correction(10, '')], 2)).toEqual([9, 10]);
  });

  it('ranks a rule said once ahead of all but a few of a flood', () => {
    const flood = Array.from({ length: 200 }, (_, index) => rule(index + 10, 95, 'resta serve #number'));
    expect(keptTurns([...flood, rule(5, 60)], 3)).toEqual([5, 10, 209]);
  });

  it('stays within any budget, and never keeps a rule without its only correction', () => {
    const others = fc.array(fc.integer({ min: 1, max: 100 }), { maxLength: 30 });
    const property = fc.property(
      others,
      fc.nat(60),
      fc.integer({ min: 1, max: 100 }),
      (weights, budget, weight) => {
        const [first, second] = [rule(1, weight, 'budge #money'), correction(99, '#money')];
        const cost = ({ turn }: Constraint) => 1 + (turn % 7);
        const kept = fitLines(
          [second, ...weights.map((other, index) => rule(index + 2, other)), first],
          budget,
          cost,
        );
        expect(kept.reduce((sum, constraint) => sum + cost(constraint), 0)).toBeLessThanOrEqual(budget);
        expect(kept.includes(first) && !kept.includes(second)).toBe(false);
      },
    );
    fc.assert(property, { seed: 3, numRuns: 300 });
  });
});

describe('a pool of constraints', () => {
  const constraints = [rule(1, 90, 'budge #money'), rule(2, 80), correction(3, '#money'), rule(4, 70)];

  it('fits each budget as if it were the first', () => {
    const pool = new LinePool(constraints);
    for (const count of [2, 0, 4, 1, 3, 2]) {
      expect(pool.fit(count, () => 1)).toEqual(fitLines(constraints, count, () => 1));
    }
  });

  it.each([
    { stated: [1, 2], shown: [], misleading: [1] },
    { stated: [1, 2], shown: [3], misleading: [] },
    { stated: [1, 3], shown: [], misleading: [] },
  ])('finds $misleading uncorrected where turns $stated are stated and $shown shown', (given) => {
    const missing = new LinePool(constraints).missingCorrections(
      ({ turn }) => given.stated.includes(turn),
      ({ turn }) => [...given.stated, ...given.shown].includes(turn),
    );
    expect([...missing.keys()].map(({ turn }) => turn)).toEqual(given.misleading);
  });

  it('does not take a preference for corrected by an earlier saying of the one that came back', () => {
    const [window, aisle] = [rule(1, 60, 'seat fligh windo'), rule(2, 60, 'seat fligh aisle')];
    const pool = new LinePool([window, aisle, { ...window, turn: 3 }]);
    const uncorrectedBy = (turns: number[]) => [
      ...pool
        .missingCorrections(
          ({ turn }) => turns.includes(turn),
          ({ turn }) => turns.includes(turn),
        )
        .keys(),
    ];
    expect(uncorrectedBy([1, 2])).toEqual([aisle]);
    expect(uncorrectedBy([2, 3])).toEqual([]);
  });
});

describe('the lines of a work log', () => {
  const work = (quote: string, worth: number, more: Partial<SummaryLine> = {}): SummaryLine => ({
    field: 'facts',
    quote,
    topic: quote,
    turn: 9,
    weight: 0,
    worth,
    ...more,
  });
  const kept = (lines: SummaryLine[], count = Infinity) =>
    fitLines(lines, count, () => 1).map(({ quote }) => quote);

  it('keep the plan, the newest failure and then the newest changes', () => {
    const lines = [
      work('plan', 69),
      work('lint failed', 62, { settledBy: 'lint' }),
      work('tests failed', 62, { settledBy: 'tests' }),
      ...['a', 'b', 'c'].map((file) => work(file, 68)),
    ];
    expect(kept(lines, 4)).toEqual(['plan', 'tests failed', 'b', 'c']);
    expect(kept([rule(3, 70), ...lines], 1)).toEqual(['Rule 3']);
  });

  it('rank a failure under a read once it has aged twice, even the newest', () => {
    const [failure, read] = [work('failed', 62, { settledBy: 'tests' }), work('read', 48)];
    expect(kept([aged(failure), read], 1)).toEqual(['failed']);
    expect(kept([aged(aged(failure)), aged(aged(read))], 1)).toEqual(['read']);
  });

  it('are settled only by a later line', () => {
    const [failure, read] = [work('failed', 62, { settledBy: 'x' }), work('read', 48, { topic: 'x' })];
    const change = work('changed', 68, { settles: 'x' });
    expect(kept([failure, read, change])).toEqual(['changed']);
    expect(kept([change, failure])).toEqual(['changed', 'failed']);
  });

  it('lose a failure after 30 successes, however much room there is, but keep the update of a plan', () => {
    const open = [work('failed', 62, { settledBy: 'tests' }), work('update', 69, { settledBy: 'plan' })];
    const changes = Array.from({ length: 30 }, (_, n) => work(`changed ${n}`, 68, { settles: `file ${n}` }));
    expect(kept([...open, ...changes.slice(1)]).slice(0, 2)).toEqual(['failed', 'update']);
    expect(kept([...open, ...changes]).slice(0, 2)).toEqual(['update', 'changed 0']);
  });

  it('take no room that was too small for a hard rule', () => {
    expect(fitLines([rule(3, 90), work('changed', 68)], 2, ({ topic }) => (topic ? 1 : 3))).toEqual([]);
  });
});
