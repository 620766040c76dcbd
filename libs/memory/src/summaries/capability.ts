import type { Capability } from '../core/index.js';
import { CompactHandler } from './compact.js';
import { InvalidateSummaryHandler } from './invalidate-summary.js';
import { dueSummary, MakeSummaryHandler } from './make-summary.js';
import { PublishSummaryHandler } from './publish-summary.js';
import { GetSummaryHandler, ListSummariesHandler } from './read-summaries.js';
import { ListSummarizersHandler, UpgradeSummariesHandler } from './summarizer-versions.js';
import { SummaryWaits } from './summary-waits.js';
import { versionsReport } from './versions-report.js';

/** Makes, publishes, invalidates and reads summaries. */
export const summaries: Capability = {
  providers: [
    SummaryWaits,
    MakeSummaryHandler,
    CompactHandler,
    PublishSummaryHandler,
    InvalidateSummaryHandler,
    UpgradeSummariesHandler,
    ListSummariesHandler,
    GetSummaryHandler,
    ListSummarizersHandler,
  ],
  reports: [versionsReport],
  dueWork: [dueSummary],
};
