import type { SummaryContent } from '#conversation';
import { checkSummary } from '../content/check-summary.js';
import { composeSummary } from '../content/compose-summary.js';
import { findingConstraints, rulesVersion } from '../rules/find-constraints.js';
import type { Summarizer, SummaryTask } from '../summarizer.js';
import { runInSlices, type Steps } from '../text/steps.js';
import { proseCandidates } from './prose-candidates.js';
import { rankProse } from './rank-prose.js';

/** Selects sentences, with no model. The same task always gives the same content. */
export const extractiveSummarizer: Summarizer = {
  version: 'extractive-v1',
  definition: { kind: 'extractive', rules: rulesVersion, selection: 'term-coverage-v1' },
  async summarize(task, signal) {
    return { content: await runInSlices(summarizing(task), signal) };
  },
};

function* summarizing(task: SummaryTask): Steps<SummaryContent> {
  const found = yield* findingConstraints(task.passages);
  const prose = rankProse(yield* proseCandidates(task, found));
  yield;
  const content = composeSummary(task, found, prose);
  yield;
  checkSummary(task, content);
  return content;
}
