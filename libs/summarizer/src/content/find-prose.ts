import { type Constraint, hasFreeText, isConstraint, linesOf, type SummaryLine } from '#conversation';
import type { SourceSummary, SummaryTask } from '../ports/summarizer.js';
import { findingStatements } from '../statements/find-statements.js';
import { remarksOf } from '../statements/remarks.js';
import { discountingRepeats, worthOfSentence } from '../statements/worth.js';
import { Analysis } from '../text/analysis.js';
import type { Steps } from '../text/steps.js';
import { loggingWork } from '../work-log/work-log.js';

/** Part of every summarizer's definition. It changes when the choice of statements or the work log does. */
export const proseVersion = 'details-v1';

/** A line of less worth tells nothing: a greeting, praise or thanks. */
const leastWorth = 16;

/** The prose that code finds for a summary: what its turns state, what their tools did, and its inputs' prose. */
export function* findingProse(task: SummaryTask, constraints: readonly Constraint[]): Steps<SummaryLine[]> {
  const carried = task.inputs.flatMap((input) => proseOf(input, task));
  const stated = yield* findingStatements(task.passages, constraints);
  const statements = yield* discountingRepeats([...carried.filter(({ topic }) => !topic), ...stated]);
  const work = (yield* loggingWork(task.calls ?? [])).map(({ text, ...line }): SummaryLine => ({
    ...line,
    field: 'facts',
    quote: text,
    role: 'tool',
    weight: 0,
  }));
  return [
    ...statements.filter(({ worth = 0 }) => worth >= leastWorth),
    ...carried.filter(({ topic }) => topic),
    ...work,
  ];
}

function proseOf(input: SourceSummary, { inputs, passages }: SummaryTask): SummaryLine[] {
  if (hasFreeText(input.content)) return notesIn(input);
  // Later turns may have answered an earlier input's questions.
  const isLatest = input === inputs.at(-1) && passages.length === 0;
  // What a repair still requires is in the task. An input's `required` may be of a check that has been retired.
  return linesOf(input.content).filter(
    (line) => !isConstraint(line) && !line.required && (isLatest || line.field !== 'openQuestions'),
  );
}

/** Free text from a client has no fields, so its sentences are its facts. */
function notesIn({ content }: SourceSummary): SummaryLine[] {
  const prose = content.constraints.reduce((text, { quote }) => text.replace(quote, ''), content.text);
  return remarksOf(prose).map(({ text }) => {
    const worth = Math.max(2 * leastWorth, worthOfSentence(new Analysis(text), { isPerson: true }));
    return { field: 'facts', quote: text, turn: 0, weight: 0, worth };
  });
}
