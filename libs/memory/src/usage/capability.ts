import type { Capability } from '../core/index.js';
import { ListUsageHandler } from './list-usage.js';
import { MeteredSummarizer } from './metered-summarizer.js';
import { promptUsageReport } from './prompt-usage-report.js';
import { SummarizerLedger, unsavedTallies } from './summarizer-ledger.js';

/** Counts the summarizer's calls and the prompts, for each tenant, day and model. */
export const usage: Capability = {
  providers: [SummarizerLedger, MeteredSummarizer, ListUsageHandler],
  reports: [promptUsageReport],
  periodicWork: [unsavedTallies],
};
