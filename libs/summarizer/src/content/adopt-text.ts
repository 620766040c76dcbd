import { fieldsOf, type SummaryContent } from '#conversation';
import type { Task } from '#threads';
import type { SummaryTask } from '../ports/summarizer.js';
import { findConstraints } from '../rules/find-constraints.js';
import { gatherConstraints, requiredFacts } from './carry-lines.js';

/**
 * Makes content of a text that a client or an operator wrote. The text is unchanged, and its lines are the
 * constraints and required quotes of the task that it really holds. It is not checked here.
 */
export function adoptText(task: SummaryTask, text: string): SummaryContent {
  const holds = (quote: string): boolean => text.includes(quote);
  const constraints = gatherConstraints(task, findConstraints(task.passages), holds);
  const facts = requiredFacts(task).filter(({ quote }) => holds(quote));
  return { text, ...fieldsOf([...constraints, ...facts]), isFreeText: true };
}

export const adoptTextTask: Task<{ task: SummaryTask; text: string }, SummaryContent> = {
  name: 'adoptText',
  // The conversation is locked meanwhile, so its appends would wait for any summary ahead of this.
  pool: 'requests',
  run: ({ task, text }) => adoptText(task, text),
};
