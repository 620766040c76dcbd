import type { Setup } from '../prompts/prompt.js';
import { type Share, shareOf, sumOf, totalOf } from '../prompts/share.js';
import { type ContinueResult, keptShare } from './continue.js';
import { faultsOf, type StepResult } from './replay.js';

export interface ReplayMiss {
  readonly case: string;
  readonly step: number;
  readonly faults: readonly string[];
}

export interface ReplayScore extends Setup {
  /** Whether each conversation was joined into one turn. */
  readonly joined: boolean;
  readonly steps: number;
  readonly broken: number;
  readonly budgetTooSmall: number;
  /** In tokens. */
  readonly prefixReuse: Share;
  /** The same, at the steps where the conversation had outgrown the budget. */
  readonly prefixReuseWhenFull: Share;
  /** In tokens. */
  readonly budgetUsed: Share;
  readonly changedFiles: Share;
  readonly nextFiles: Share;
  /** The share of a prompt's tokens that is left after "continue". */
  readonly keptOnContinue?: { readonly points: number; readonly mean: number; readonly worst: number };
  readonly misses: readonly ReplayMiss[];
}

export function replayScoreOf(
  setup: Setup,
  all: { joined: boolean; results: readonly StepResult[]; continues?: readonly ContinueResult[] },
): ReplayScore {
  const results = all.results.filter((result) => result.setup === setup);
  const sizes = results.flatMap(({ tokens }) => tokens ?? []);
  return {
    ...setup,
    joined: all.joined,
    steps: results.length,
    broken: results.filter(({ defects }) => defects.length > 0).length,
    budgetTooSmall: results.length - sizes.length,
    prefixReuse: prefixReuseOf(results),
    prefixReuseWhenFull: prefixReuseOf(results.filter(({ isOverBudget }) => isOverBudget)),
    budgetUsed: shareOf(sumOf(sizes, Number), sizes.length * setup.budget),
    changedFiles: totalOf(results.map(({ changedFiles }) => changedFiles)),
    nextFiles: totalOf(results.map(({ nextFiles }) => nextFiles)),
    keptOnContinue: keptOnContinue(all.continues?.filter((result) => result.setup === setup) ?? []),
    misses: results
      .map((result) => ({ case: result.caseId, step: result.step, faults: faultsOf(result) }))
      .filter(({ faults }) => faults.length > 0),
  };
}

export function prefixReuseOf(results: readonly StepResult[]): Share {
  return totalOf(results.map(({ prefixReuse }) => prefixReuse));
}

export function keptOnContinue(results: readonly ContinueResult[]): ReplayScore['keptOnContinue'] {
  if (results.length === 0) return undefined;
  return {
    points: results.length,
    mean: sumOf(results, keptShare) / results.length,
    worst: results.map(keptShare).reduce((a, b) => Math.min(a, b)),
  };
}

/** One line for each fault of a conversation, since a file that is lost stays lost for many steps. */
export function describeMisses(misses: readonly ReplayMiss[]): string[] {
  const found = new Map<string, { first: number; last: number; steps: number }>();
  for (const { case: id, step, faults } of misses) {
    for (const fault of faults) {
      const { first = step, steps = 0 } = found.get(`${id}: ${fault}`) ?? {};
      found.set(`${id}: ${fault}`, { first, last: step, steps: steps + 1 });
    }
  }
  return Array.from(found, ([fault, { first, last, steps }]) =>
    steps === 1 ? `${fault} (step ${first})` : `${fault} (${steps} steps, from ${first} to ${last})`,
  );
}
