import { table } from '../terminal/table.js';
import { count, indent, oneLine } from '../terminal/text.js';
import type { EvalOptions } from './options.js';
import { nameOf } from './prompts/prompt.js';
import { describeShare, percent, type Share } from './prompts/share.js';
import { describeMisses, type ReplayScore } from './replay/replay-scores.js';

export function describeReplays(scores: readonly ReplayScore[], options: EvalOptions): string {
  const rate = ({ part, whole }: Share): string => (whole === 0 ? '' : percent(part, whole).padStart(6));
  const rows = table(scores, {
    strategy: ({ strategy }) => strategy,
    budget: ({ budget }) => budget,
    query: ({ query }) => (query ? 'on' : 'off'),
    ...(scores.some(({ joined }) => joined) && {
      turns: ({ joined }: ReplayScore) => (joined ? 'joined' : 'as is'),
    }),
    steps: ({ steps }) => steps,
    broken: ({ broken }) => broken,
    'prefix reuse': ({ prefixReuse }) => rate(prefixReuse),
    'when full': ({ prefixReuseWhenFull }) => rate(prefixReuseWhenFull),
    'budget used': ({ budgetUsed }) => rate(budgetUsed),
    ...(scores.some(({ changedFiles, nextFiles }) => changedFiles.whole + nextFiles.whole > 0) && {
      'changed files named': ({ changedFiles }: ReplayScore) => describeShare(changedFiles),
      'next files named': ({ nextFiles }: ReplayScore) => describeShare(nextFiles),
    }),
    ...(scores.some(({ keptOnContinue }) => keptOnContinue) && {
      'kept on "continue"': ({ keptOnContinue: kept }: ReplayScore) =>
        kept && `${percent(kept.mean, 1)}, worst ${percent(kept.worst, 1)} of ${kept.points}`,
    }),
  });
  const refusals = scores
    .filter(({ budgetTooSmall }) => budgetTooSmall > 0)
    .map((score) => `${titleOf(score)}: no prompt fitted at ${count(score.budgetTooSmall, 'step')}.`);
  const misses = scores
    .filter((score) => options.misses && score.misses.length > 0)
    .map(
      (score) =>
        `Missed by ${titleOf(score)}:\n${indent(describeMisses(score.misses).map(oneLine).join('\n'))}`,
    );
  return [...misses, rows, refusals.join('\n')].filter(Boolean).join('\n\n');
}

function titleOf(score: ReplayScore): string {
  return `${nameOf(score)}${score.joined ? ', joined into one turn' : ''}`;
}
