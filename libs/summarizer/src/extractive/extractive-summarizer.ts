import type { Constraint, SummaryContent } from '#conversation';
import { checkSummary } from '../content/check-summary.js';
import { composingSummary } from '../content/compose-summary.js';
import { findingProse, proseVersion } from '../content/find-prose.js';
import type { Summarizer, SummaryTask } from '../ports/summarizer.js';
import { findConstraintsInSlices, rulesVersion } from '../rules/find-constraints.js';
import { runInSlices, type Steps } from '../text/steps.js';

/** Selects sentences and logs tool calls, with no model. The same task always gives the same content. */
export const extractiveSummarizer: Summarizer = {
  version: 'extractive-v2',
  definition: { kind: 'extractive', rules: rulesVersion, selection: proseVersion },
  async summarize(task, signal) {
    const found = await findConstraintsInSlices(task.passages, signal);
    return { content: await runInSlices(summarizing(task, found), signal) };
  },
};

function* summarizing(task: SummaryTask, found: readonly Constraint[]): Steps<SummaryContent> {
  const content = yield* composingSummary(task, found, yield* findingProse(task, found));
  yield;
  checkSummary(task, content);
  return content;
}
