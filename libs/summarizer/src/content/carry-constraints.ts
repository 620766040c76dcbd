import { type Constraint, constraintLine, fitConstraints } from '#conversation';
import { countTokens } from '#messages';
import type { SummaryTask } from '../ports/summarizer.js';
import { findConstraints, namedConstraint } from '../rules/find-constraints.js';
import { hardRuleWeight } from '../rules/weigh-sentence.js';
import { sentencesOf } from '../text/sentences.js';

/** The part of a budget that is held for corrections. */
const correctionShare = 0.25;

type Quoted = Pick<Constraint, 'quote' | 'turn'>;

function lineTokens({ constraintTokens }: SummaryTask, constraint: Quoted): number {
  const tokens = constraintTokens?.get(constraint) ?? countTokens(constraintLine(constraint)) + 1;
  constraintTokens?.set(constraint, tokens);
  return tokens;
}

export function totalTokens(task: SummaryTask, quotes: readonly Quoted[]): number {
  return quotes.reduce((sum, quote) => sum + lineTokens(task, quote), 0);
}

/**
 * All that a summary could hold, in turn order: the inputs' constraints, those found in its own turns, and the
 * required quotes. A quote that is not `usable` leaves behind those of its sentences that are.
 */
export function gatherConstraints(
  task: SummaryTask,
  found: readonly Constraint[],
  usable: (quote: string) => boolean,
): Constraint[] {
  const required = task.mustInclude.filter(({ role, quote }) => role !== 'tool' && usable(quote));
  const requiredQuotes = new Set(required.map(({ quote }) => quote));
  const known = [...task.inputs.flatMap(({ content }) => content.constraints), ...found].flatMap(
    // An input's `required` may come from a repair check that has since been retired.
    ({ required: _required, ...constraint }) =>
      usable(constraint.quote) ? [constraint] : usableParts(constraint, usable),
  );
  const named = required.map(({ quote, turn }) => namedConstraint(quote, turn, hardRuleWeight));
  const distinct = new Map<string, Constraint>();
  for (const constraint of [...known, ...named]) {
    const key = `${constraint.turn} ${constraint.quote}`;
    if (distinct.has(key)) continue;
    distinct.set(key, requiredQuotes.has(constraint.quote) ? { ...constraint, required: true } : constraint);
  }
  return [...distinct.values()].sort((a, b) => a.turn - b.turn);
}

function usableParts({ quote, turn, weight }: Constraint, usable: (quote: string) => boolean): Constraint[] {
  const parts = [...sentencesOf(quote)].filter(({ text }) => usable(text));
  return findConstraints(parts.map(({ text }) => ({ turn, role: 'user', text }))).map((part) => ({
    ...part,
    weight: Math.min(part.weight, weight),
  }));
}

/**
 * Fits one summary's constraints. "Make it $800" weighs little by itself, and the rule that it corrects may be in
 * another summary, which cannot be seen from here. So corrections have a share of the budget to themselves.
 */
export function carryConstraints(
  task: SummaryTask,
  constraints: readonly Constraint[],
  budgetTokens: number,
): Constraint[] {
  const cost = (constraint: Constraint): number => lineTokens(task, constraint);
  const required = constraints.filter((constraint) => constraint.required);
  const corrections = constraints.filter((constraint) => constraint.subject?.amends && !constraint.required);
  const spareTokens = budgetTokens - totalTokens(task, required);
  const held = new Set(fitConstraints(corrections, spareTokens * correctionShare, cost));
  const restTokens = budgetTokens - totalTokens(task, [...held]);
  const fitted = fitConstraints(constraints, restTokens, (constraint) =>
    held.has(constraint) ? 0 : cost(constraint),
  );
  const kept = new Set([...held, ...fitted]);
  return constraints.filter((constraint) => kept.has(constraint));
}
