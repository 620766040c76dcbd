import {
  type Constraint,
  fitLines,
  hardRuleWeight,
  renderLine,
  renderLines,
  type SummaryLine,
} from '#conversation';
import { countTokens } from '#messages';
import type { SummaryTask } from '../ports/summarizer.js';
import { findConstraints, namedConstraint } from '../rules/find-constraints.js';
import { sentencesOf } from '../text/sentences.js';

/** The part of a budget that is held for corrections. */
const correctionShare = 0.25;

/** One summary fits the same lines several times. */
const knownTokens = new WeakMap<SummaryLine, number>();

export function lineTokens(line: SummaryLine): number {
  const tokens = knownTokens.get(line) ?? countTokens(renderLine(line)) + 1;
  knownTokens.set(line, tokens);
  return tokens;
}

function totalTokens(lines: readonly SummaryLine[]): number {
  return lines.reduce((sum, line) => sum + lineTokens(line), 0);
}

/** The room that the required quotes need, each under its date. */
export function requiredTokens({ mustInclude }: SummaryTask): number {
  return mustInclude.reduce((sum, quote) => sum + countTokens(renderLines([{ ...quote, weight: 0 }])) + 1, 0);
}

/** The required quotes from tool results. They rank with other required quotes, but are never constraints. */
export function requiredFacts({ mustInclude }: SummaryTask): SummaryLine[] {
  return mustInclude
    .filter(({ role }) => role === 'tool')
    .map((quote) => ({ ...quote, field: 'facts', weight: 0, worth: hardRuleWeight, required: true }));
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
  const named = required.map((quote) => namedConstraint(quote, hardRuleWeight));
  const distinct = new Map<string, Constraint>();
  for (const constraint of [...known, ...named]) {
    const key = `${constraint.turn} ${constraint.quote}`;
    // An input of an older summarizer does not say who said a quote, and the repair does.
    if (distinct.get(key)?.role !== undefined) continue;
    distinct.set(key, requiredQuotes.has(constraint.quote) ? { ...constraint, required: true } : constraint);
  }
  return [...distinct.values()].sort((a, b) => a.turn - b.turn);
}

function usableParts(whole: Constraint, usable: (quote: string) => boolean): Constraint[] {
  const { turn, role, speaker, date, weight } = whole;
  const parts = [...sentencesOf(whole.quote)].filter(({ text }) => usable(text));
  return findConstraints(parts.map(({ text }) => ({ turn, role: 'user', speaker, date, text }))).map(
    (part) => ({
      ...part,
      role,
      weight: Math.min(part.weight, weight),
    }),
  );
}

/**
 * Fits one summary's lines. "Make it $800" weighs little by itself, and the rule that it corrects may be in
 * another summary, which cannot be seen from here. So corrections have a share of the budget to themselves.
 */
export function carryLines(lines: readonly SummaryLine[], budgetTokens: number): SummaryLine[] {
  const required = lines.filter((line) => line.required);
  const corrections = lines.filter((line) => line.subject?.amends && !line.required);
  const spareTokens = budgetTokens - totalTokens(required);
  const held = new Set(fitLines(corrections, spareTokens * correctionShare, lineTokens));
  const restTokens = budgetTokens - totalTokens([...held]);
  const fitted = fitLines(lines, restTokens, (line) => (held.has(line) ? 0 : lineTokens(line)));
  const kept = new Set([...held, ...fitted]);
  return lines.filter((line) => kept.has(line));
}
