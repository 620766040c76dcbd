import { table } from '../terminal/table.js';
import { count, excerpt, indent, oneLine } from '../terminal/text.js';
import type { EvalOptions } from './options.js';
import { nameOf } from './prompts/prompt.js';
import { describeShare, percent } from './prompts/share.js';
import type { Score } from './questions/scores.js';

export function shortfallsOf(
  scores: readonly Score[],
  { threshold = 0, answerThreshold = 0 }: EvalOptions,
): string[] {
  const below = (least: number): string => `below the threshold of ${Number((100 * least).toFixed(4))}%.`;
  return scores.flatMap((score) => {
    const { reached, questions, rate, answers } = score;
    const found: string[] = [];
    if (rate < threshold)
      found.push(`facts reached the prompt for ${percent(reached, questions)}, ${below(threshold)}`);
    if (answers && answers.rate < answerThreshold) {
      found.push(`${percent(answers.right, answers.asked)} of replies were right, ${below(answerThreshold)}`);
    }
    return found.map((shortfall) => `${nameOf(score)}: ${shortfall}`);
  });
}

export function describeScores(scores: readonly Score[], options: EvalOptions): string {
  const ratio = (part: number, whole: number): string => describeShare({ part, whole });
  const rows = table(scores, {
    strategy: ({ strategy }) => strategy,
    budget: ({ budget }) => budget,
    query: ({ query }) => (query ? 'on' : 'off'),
    'in prompt': ({ reached, questions }) => ratio(reached, questions),
    ...(options.model !== undefined && {
      'right replies': ({ answers }: Score) => answers && ratio(answers.right, answers.asked),
    }),
    'mean tokens': ({ meanTokens }) => meanTokens,
    ...(scores.some(({ aboutAssistant }) => aboutAssistant.whole > 0) && {
      'said by assistant': ({ aboutAssistant }: Score) => describeShare(aboutAssistant),
    }),
    ...(scores.some(({ verbatimAnswers }) => verbatimAnswers.whole > 0) && {
      'verbatim answers': ({ verbatimAnswers }: Score) => describeShare(verbatimAnswers),
    }),
  });
  const refusals = scores
    .filter(({ budgetTooSmall }) => budgetTooSmall > 0)
    .map((score) => `${nameOf(score)}: no prompt fitted for ${count(score.budgetTooSmall, 'question')}.`);
  const shortfalls = shortfallsOf(scores, options).map((shortfall) => `FAILED ${shortfall}`);
  const misses = options.misses ? scores.map(missesOf) : [];
  return [...misses, rows, refusals.join('\n'), shortfalls.join('\n')].filter(Boolean).join('\n\n');
}

function missesOf(score: Score): string {
  const lines = score.misses.flatMap(({ case: id, question, missing, reply }) => [
    oneLine(`${id}: ${question}`),
    ...missing.map((fact) => `  missing: ${excerpt(fact, 100)}`),
    ...(reply === undefined ? [] : [`  reply: ${excerpt(reply, 100)}`]),
  ]);
  return lines.length === 0 ? '' : `Missed by ${nameOf(score)}:\n${indent(lines.join('\n'))}`;
}
