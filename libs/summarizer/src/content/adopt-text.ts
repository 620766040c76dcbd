import type { SummaryContent } from '#conversation';
import type { SummaryTask } from '../ports/summarizer.js';
import { findConstraints } from '../rules/find-constraints.js';
import { gatherConstraints } from './carry-constraints.js';

/**
 * Makes content of a text that a client or an operator wrote. The text is unchanged, and its constraints are
 * those of the task that it really holds. It is not checked here.
 */
export function adoptText(task: SummaryTask, text: string): SummaryContent {
  const holds = (quote: string): boolean => text.includes(quote);
  const facts = task.mustInclude.filter(({ role, quote }) => role === 'tool' && holds(quote));
  return {
    text,
    facts: [...new Set(facts.map(({ quote }) => quote))],
    decisions: [],
    constraints: gatherConstraints(task, findConstraints(task.passages), holds),
    openQuestions: [],
  };
}
