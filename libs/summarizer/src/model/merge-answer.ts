import type { SummaryLine } from '#conversation';
import { checkSummary } from '../content/check-summary.js';
import { composeSummary } from '../content/compose-summary.js';
import { composeTask } from '../content/compose-task.js';
import { findProse } from '../content/find-prose.js';
import type { SummaryTask } from '../ports/summarizer.js';
import { findConstraints } from '../rules/find-constraints.js';
import { verifyMemories } from './noted-memories.js';
import { rankedUnderWorkLog } from './notes.js';
import type { ClaimedMemory, ClaimedQuote } from './read-answer.js';
import { verifyQuotes } from './verify-quotes.js';

const maxQuotes = 200;

/** What a model said about a task's sources, over all of its calls. */
export interface ModelFindings {
  readonly notes: SummaryLine[];
  readonly quotes: ClaimedQuote[];
  readonly memories: ClaimedMemory[];
}

/** Checks what the model said against the sources, and joins it with what code finds there. */
export const mergeAnswerTask = composeTask(
  'mergeModelAnswer',
  ({ task, notes, quotes, memories }: ModelFindings & { readonly task: SummaryTask }) => {
    const found = findConstraints(task.passages);
    const constraints = [...found, ...verifyQuotes(task, quotes.slice(0, maxQuotes), found)];
    // The new notes stand for those of the inputs, which name no speaker's role.
    const prose = findProse(task, constraints).filter(({ role }) => role);
    const summary = composeSummary(task, constraints, [...prose, ...rankedUnderWorkLog(notes, prose)]);
    const noted = verifyMemories(task, memories);
    const content = noted.length > 0 ? { ...summary, memories: noted } : summary;
    checkSummary(task, content);
    return content;
  },
);
