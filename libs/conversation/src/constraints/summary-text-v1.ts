import type { Constraint, SummaryContent } from '../summaries/summary-content.js';

// How version 1 of the events worded a summary. Renderer 1 of libs/context needs it, so its output is frozen.

/** The quote is not escaped, so that a search for what was said finds it. */
export function constraintLineV1(constraint: Pick<Constraint, 'quote' | 'turn'>): string {
  return `Turn ${constraint.turn}: "${constraint.quote}"`;
}

/**
 * One line for each constraint, then the prose under its headings. Constraints have no heading, so a text
 * without prose costs only its lines. Empty fields give an empty text.
 */
export function renderSummaryTextV1(fields: Omit<SummaryContent, 'text'>): string {
  return [
    ...withoutExcerpts(fields.constraints).map(constraintLineV1),
    ...section('Facts', fields.facts),
    ...section('Decisions', fields.decisions),
    ...section('Open questions', fields.openQuestions),
  ].join('\n');
}

function section(heading: string, items: readonly string[]): string[] {
  return items.length === 0 ? [] : [`${heading}:`, ...items.map((item) => `- ${item}`)];
}

/** A repair may require one sentence of a longer quote. The longer one shows both. */
function withoutExcerpts(constraints: readonly Constraint[]): Constraint[] {
  return constraints.filter(
    ({ quote, turn, required }) =>
      !required ||
      !constraints.some(
        (other) => other.turn === turn && other.quote !== quote && other.quote.includes(quote),
      ),
  );
}
