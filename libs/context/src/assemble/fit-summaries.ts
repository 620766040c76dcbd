import { CoverAnalysis, type CoverSummary } from '../caches/cover-analysis.js';
import type { SummaryAllowance, SummaryBlock } from '../caches/known-sizes.js';
import { contentOf } from '../request.js';
import { SummaryFitter } from './summary-fitter.js';
import type { TokenMeter } from './token-meter.js';

export const noSummaries: SummaryBlock = { notes: [], tokens: 0, constraintsLeftOut: 0, shortened: 0 };

/** Undefined where there is no summary to read. */
export function analysisOf(meter: TokenMeter, { summaries }: SummaryAllowance): CoverAnalysis | undefined {
  const { caches, target } = meter.plan;
  const sources = summaries.flatMap(({ revision }): CoverSummary | [] => {
    const summary = contentOf(meter.contents, 'summary', revision);
    return summary ? { revision, summary } : [];
  });
  const last = sources.at(-1)?.summary;
  if (!last) return undefined;
  let analysis = caches.covers.get(last);
  if (!analysis?.isFor(sources, target.counter))
    caches.covers.set(last, (analysis = new CoverAnalysis(sources, target.counter)));
  return analysis;
}

export function fitSummaries(meter: TokenMeter, layout: SummaryAllowance): SummaryBlock {
  const { known, plan } = meter;
  const isAllRead = layout.summaries.every(({ revision }) => meter.contents.has(revision));
  const cached = isAllRead ? known.block(layout, plan.amendedRevision) : undefined;
  if (cached) return cached;
  const analysis = analysisOf(meter, layout);
  if (!analysis) return noSummaries;
  const block = new SummaryFitter(meter, analysis).fit(layout);
  if (isAllRead) known.keepBlock(layout, plan.amendedRevision, block);
  return block;
}
