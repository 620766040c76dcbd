import type { Constraint, SummaryContent } from '../summaries/summary-content.js';
import { constraintLineV1, renderSummaryTextV1 } from './summary-text-v1.js';

/** From this weight a constraint is a hard rule. */
export const hardRuleWeight = 70;

/** From this weight it is at least a stated preference. */
export const preferenceWeight = 45;

/** Kinds among a subject's terms of which a person has one at a time, so that a later statement replaces an earlier. */
export const replacingKinds: ReadonlySet<string> = new Set(['#job', '#home']);

/** From this worth a constraint is a plainly stated preference. No statement has as much. */
export const statedPreferenceWorth = 58;

/** What is known of a line of prose in a summary that does not say. */
const unrated: NonNullable<SummaryContent['proseDetails']>[number] = { turn: 0, worth: 30 };

export const proseFields = ['facts', 'decisions', 'openQuestions'] as const;
export type ProseField = (typeof proseFields)[number];

/**
 * One line of a summary: a constraint or, with a `field`, prose. All lines compete for room by their worth, from 1
 * to 100. Only a hard rule has 70 or more. Prose sets no rule, so its `weight` is 0.
 */
export interface SummaryLine extends Constraint {
  readonly field?: ProseField;
  readonly topic?: string;
  readonly settles?: string;
  readonly settledBy?: string;
}

export function worthOf({ worth, weight }: SummaryLine): number {
  return worth ?? weight;
}

export function isConstraint({ field }: SummaryLine): boolean {
  return field === undefined;
}

/** The constraints, then the prose. Receipts name lines by their index here. Prose of no known turn has turn 0. */
export function linesOf(content: Omit<SummaryContent, 'text'>): SummaryLine[] {
  const lines: SummaryLine[] = [...content.constraints];
  for (const field of proseFields) {
    for (const quote of content[field]) {
      const details = content.proseDetails?.[lines.length - content.constraints.length] ?? unrated;
      // A spread is many times slower, and would give the lines many shapes, which slows all that reads them.
      const { turn, role, speaker, date, worth, required, topic, settles, settledBy } = details;
      lines.push({
        field,
        quote,
        weight: 0,
        turn,
        role,
        speaker,
        date,
        worth,
        required,
        topic,
        settles,
        settledBy,
      });
    }
  }
  return lines;
}

/** The reverse of `linesOf`. */
export function fieldsOf(lines: readonly SummaryLine[]): Omit<SummaryContent, 'text'> {
  const linesIn = (field: ProseField): SummaryLine[] => lines.filter((line) => line.field === field);
  const textsIn = (field: ProseField): string[] => linesIn(field).map(({ quote }) => quote);
  return {
    facts: textsIn('facts'),
    decisions: textsIn('decisions'),
    constraints: lines.filter(isConstraint),
    openQuestions: textsIn('openQuestions'),
    proseDetails: proseFields.flatMap(linesIn).map((line) => {
      const { turn, role, speaker, date, required, topic, settles, settledBy } = line;
      return { turn, role, speaker, date, worth: worthOf(line), required, topic, settles, settledBy };
    }),
  };
}

/** Whether a client or an operator wrote the text, so that it is not rendered from the lines. */
export function hasFreeText(content: SummaryContent): boolean {
  if (content.proseDetails) return content.isFreeText === true;
  const constraints = content.constraints.filter((own) => content.text.includes(constraintLineV1(own)));
  return content.text !== renderSummaryTextV1({ ...content, constraints });
}
