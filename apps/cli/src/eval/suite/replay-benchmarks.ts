import type { Setup } from '../prompts/prompt.js';
import { shareOf } from '../prompts/share.js';
import { keptShare, sayContinue } from '../replay/continue.js';
import { describeMisses, keptOnContinue, prefixReuseOf, replayScoreOf } from '../replay/replay-scores.js';
import { replay, type StepResult } from '../replay/replay.js';
import type { Benchmark } from './benchmark.js';
import type { Row } from './rows.js';

export const cache: Benchmark = {
  data: 'longmemeval',
  sampleSize: 2,
  isTuned: ({ index }) => index % 2 === 0,
  async measure(run, { cases, tuned }) {
    const setup = run.setupOf(32_000, 'query');
    const results = await replay(run, cases, { setups: [setup], joined: false });
    const withParts = (row: Row, counted: readonly StepResult[]): Row => ({
      ...row,
      goal: 0.75,
      ...reuseByPart(counted, tuned),
    });
    const { reuse, reuseWhenFull, budgetUsed, sound } = replayRows(setup, results, { joined: false });
    const whenFull = results.filter(({ isOverBudget }) => isOverBudget);
    return [withParts(reuse, results), withParts(reuseWhenFull, whenFull), budgetUsed, sound];
  },
};

export const agent: Benchmark = {
  data: 'coding-agent',
  async measure(run, { cases }) {
    const setup = run.setupOf(16_000, 'no query');
    const rows: Row[] = [];
    for (const joined of [false, true]) {
      const results = await replay(run, cases, { setups: [setup], joined });
      const { changedFiles, nextFiles, reuse, budgetUsed, sound } = replayRows(setup, results, { joined });
      rows.push(
        { ...changedFiles, goal: 0.99 },
        { ...nextFiles, goal: 0.96 },
        { ...reuse, goal: 0.9 },
        budgetUsed,
        sound,
      );
    }
    return rows;
  },
};

export const afterContinue: Benchmark = {
  data: 'coding-agent',
  async measure(run, { cases }) {
    const goal = 0.9;
    const setups = [run.setupOf(16_000, 'no query'), run.setupOf(32_000, 'no query')];
    const all = await sayContinue(run, cases, setups);
    return setups.flatMap((setup): Row[] => {
      const results = all.filter((result) => result.setup === setup);
      const { mean, worst } = keptOnContinue(results) ?? {};
      const row = { ...setup, unit: 'points', whole: results.length, goal };
      const misses = results
        .filter((result) => keptShare(result) < goal)
        .map(
          ({ caseId, step, tokensBefore, tokensAfter }) =>
            `${caseId}: from ${tokensBefore} tokens to ${tokensAfter} (step ${step})`,
        );
      return [
        { measure: 'tokens kept, mean', ...row, rate: mean, misses: [] },
        { measure: 'tokens kept, worst', ...row, rate: worst, misses },
      ];
    });
  },
};

export const airline: Benchmark = {
  data: 'tau-bench',
  async measure(run, { cases }) {
    // The airline's policy takes half of this budget, so most chats outgrow it.
    const setups = [run.setupOf(2500, 'no query'), run.setupOf(2500, 'query')];
    const results = await replay(run, cases, { setups, joined: false });
    return setups.map((setup) => replayRows(setup, results, { joined: false }).sound);
  },
};

export function reuseByPart(
  results: readonly StepResult[],
  tuned: ReadonlySet<number>,
): Pick<Row, 'tuned' | 'heldOut'> {
  return {
    tuned: prefixReuseOf(results.filter(({ caseIndex }) => tuned.has(caseIndex))),
    heldOut: prefixReuseOf(results.filter(({ caseIndex }) => !tuned.has(caseIndex))),
  };
}

export function replayRows(
  setup: Setup,
  results: readonly StepResult[],
  { joined }: { joined: boolean },
): Record<'changedFiles' | 'nextFiles' | 'reuse' | 'reuseWhenFull' | 'budgetUsed' | 'sound', Row> {
  const score = replayScoreOf(setup, { joined, results });
  const rowOf = (
    measure: string,
    unit: string,
    faultsOf: (result: StepResult) => readonly string[] = () => [],
  ): Omit<Row, 'whole'> => ({
    measure: joined ? `${measure}, as one turn` : measure,
    ...setup,
    unit,
    misses: describeMisses(
      results
        .filter((result) => result.setup === setup)
        .map((result) => ({ case: result.caseId, step: result.step, faults: faultsOf(result) })),
    ),
  });
  return {
    changedFiles: {
      ...rowOf('changed files named', 'files', ({ changedFiles }) => changedFiles.missing),
      ...score.changedFiles,
    },
    nextFiles: {
      ...rowOf('next files named', 'files', ({ nextFiles }) => nextFiles.missing),
      ...score.nextFiles,
    },
    reuse: { ...rowOf('prefix reuse', 'tokens'), ...score.prefixReuse },
    reuseWhenFull: { ...rowOf('prefix reuse, when full', 'tokens'), ...score.prefixReuseWhenFull },
    budgetUsed: { ...rowOf('budget used', 'tokens'), ...score.budgetUsed },
    sound: {
      ...rowOf('prompts not broken', 'steps', ({ tokens, defects }) =>
        tokens === undefined ? ['no prompt fitted'] : defects,
      ),
      ...shareOf(score.steps - score.broken - score.budgetTooSmall, score.steps),
      goal: 1,
    },
  };
}
