import type { Constraint, SummaryContent } from '#conversation';
import { checkSummary } from '../content/check-summary.js';
import { composingSummary } from '../content/compose-summary.js';
import type { Summarizer, SummaryTask } from '../ports/summarizer.js';
import { findConstraintsInSlices, rulesVersion } from '../rules/find-constraints.js';
import { runInSlices, type Steps } from '../text/steps.js';
import { proseCandidates } from './prose-candidates.js';
import { rankProse } from './rank-prose.js';

/** Selects sentences, with no model. The same task always gives the same content. */
export const extractiveSummarizer: Summarizer = {
  version: 'extractive-v1',
  definition: { kind: 'extractive', rules: rulesVersion, selection: 'term-coverage-v1' },
  async summarize(task, signal) {
    const found = await findConstraintsInSlices(task.passages, signal);
    return { content: await runInSlices(summarizing(task, found), signal) };
  },
};

function* summarizing(task: SummaryTask, found: readonly Constraint[]): Steps<SummaryContent> {
  const prose = rankProse(yield* proseCandidates(task, found));
  yield;
  const content = yield* composingSummary(task, found, prose);
  yield;
  checkSummary(task, content);
  return content;
}
