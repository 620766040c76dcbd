import type { RunTask } from '#threads';
import { checkSummary } from '../content/check-summary.js';
import { composeSummary } from '../content/compose-summary.js';
import { composeTask, contentOrThrow } from '../content/compose-task.js';
import { findProse, proseVersion } from '../content/find-prose.js';
import type { Summarizer, SummaryTask } from '../ports/summarizer.js';
import { findConstraints, rulesVersion } from '../rules/find-constraints.js';

export const extractTask = composeTask('extractSummary', (task: SummaryTask) => {
  const found = findConstraints(task.passages);
  const content = composeSummary(task, found, findProse(task, found));
  checkSummary(task, content);
  return content;
});

/** Selects sentences and logs tool calls, with no model. The same task always gives the same content. */
export function extractiveSummarizer(runTask: RunTask): Summarizer {
  return {
    version: 'extractive-v2',
    definition: { kind: 'extractive', rules: rulesVersion, selection: proseVersion },
    summarize: async (task, signal) => ({
      content: contentOrThrow(await runTask(extractTask, task, signal)),
    }),
  };
}
