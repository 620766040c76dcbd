import { aged, type Constraint, hasFreeText, isConstraint, linesOf, type SummaryLine } from '#conversation';
import { countTokens } from '#messages';
import type { SourceSummary, SummaryTask } from '../ports/summarizer.js';
import { isRemark } from '../rules/find-constraints.js';
import { findStatements } from '../statements/find-statements.js';
import { remarksOf } from '../statements/remarks.js';
import { discountRepeats, valueOf, worthFor } from '../statements/worth.js';
import { Analysis } from '../text/analysis.js';
import { logWork } from '../work-log/work-log.js';

/** Part of every summarizer's definition. It changes when the choice of statements or the work log does. */
export const proseVersion = 'details-v2';

/** A line of less worth tells nothing: a greeting, praise or thanks. */
const leastWorth = 12;

/** What a sentence of a client's text is worth at least. */
const leastNoteWorth = 32;

/** The prose that code finds for a summary: what its turns state, what their tools did, and its inputs' prose. */
export function findProse(task: SummaryTask, constraints: readonly Constraint[]): SummaryLine[] {
  const carried = task.inputs.map((input) => proseOf(input, task));
  const stated = findStatements(
    task.passages,
    constraints.filter((own) => !isRemark(own)),
  );
  const statements = discountRepeats([
    ...carried.map((lines) => lines.filter(({ topic }) => !topic)),
    ...stated.map((line) => [line]),
  ]);
  const work = logWork(task.calls ?? []).map(({ text, ...line }): SummaryLine => ({
    ...line,
    field: 'facts',
    quote: text,
    role: 'tool',
    weight: 0,
  }));
  return [
    // A note that a model, a client or an older summarizer wrote was chosen for telling something.
    ...statements.filter(({ role, worth = 0 }) => role === undefined || worth >= leastWorth),
    ...carried.flat().filter(({ topic }) => topic),
    ...work,
  ];
}

function proseOf(input: SourceSummary, { inputs, passages }: SummaryTask): SummaryLine[] {
  if (hasFreeText(input.content)) return notesIn(input);
  // Later turns may have answered an earlier input's questions, and fixed its failures.
  const isLatest = input === inputs.at(-1) && passages.length === 0;
  // What a repair still requires is in the task. An input's `required` may be of a check that has been retired.
  const prose = linesOf(input.content).filter((line) => !isConstraint(line) && !line.required);
  return isLatest ? prose : prose.filter(({ field }) => field !== 'openQuestions').map(aged);
}

/** Free text from a client has no fields, so its sentences are its facts. */
function notesIn({ content }: SourceSummary): SummaryLine[] {
  const prose = content.constraints.reduce((text, { quote }) => text.replace(quote, ''), content.text);
  return remarksOf(prose).map(({ text }) => {
    const worth = Math.max(
      leastNoteWorth,
      worthFor(valueOf(new Analysis(text), { isPerson: true }), countTokens(text)),
    );
    return { field: 'facts', quote: text, turn: 0, weight: 0, worth };
  });
}
