import type { SummaryAllowance, SummaryBlock } from '../caches/known-sizes.js';
import { contentOf } from '../request.js';
import { summaryNote } from '../render/v1/wording.js';
import { CoverAnalysis, type CoverSummary } from '../caches/cover-analysis.js';
import type { TokenMeter } from './token-meter.js';
import { SummaryFitter } from './summary-fitter.js';

/** From this weight a constraint is at least a stated preference. Lighter ones are mostly small talk. */
const preferenceWeight = 45;

const noSummaries: SummaryBlock = { notes: [], tokens: 0, constraintsLeftOut: 0, shortened: 0 };
const noTurns: ReadonlySet<number> = new Set();

function sourcesOf({ contents }: TokenMeter, { summaries }: SummaryAllowance): CoverSummary[] {
  return summaries.flatMap(({ revision }) => {
    const summary = contentOf(contents, 'summary', revision);
    return summary ? { revision, summary } : [];
  });
}

function analysisOf(
  { plan: { caches, target } }: TokenMeter,
  sources: readonly CoverSummary[],
): CoverAnalysis {
  const last = sources.at(-1)!.summary;
  let analysis = caches.covers.get(last);
  if (!analysis?.isFor(sources, target.counter))
    caches.covers.set(last, (analysis = new CoverAnalysis(sources, target.counter)));
  return analysis;
}

/** Fits summaries into their allowance. The constraints of `recalledTurns` and their corrections are kept first. */
export function fitSummaries(
  meter: TokenMeter,
  layout: SummaryAllowance,
  recalledTurns = noTurns,
): SummaryBlock {
  const { known, plan } = meter;
  const sources = sourcesOf(meter, layout);
  if (sources.length === 0) return noSummaries;
  const isCacheable = recalledTurns.size === 0 && sources.length === layout.summaries.length;
  let block = isCacheable ? known.block(layout, plan.amendedRevision) : undefined;
  if (block) return block;
  block = new SummaryFitter(meter, analysisOf(meter, sources), recalledTurns).fit(layout);
  if (isCacheable) known.keepBlock(layout, plan.amendedRevision, block);
  return block;
}

/** Those of `turns` that state a rule or a preference whose correction the block leaves out. */
export function uncorrectedTurns(
  meter: TokenMeter,
  layout: SummaryAllowance,
  block: SummaryBlock,
  turns: ReadonlySet<number>,
): Set<number> {
  if (block.constraintsLeftOut === 0) return new Set();
  const sources = sourcesOf(meter, layout);
  const { tag, caches } = meter.plan;
  const shown = sources
    .flatMap(({ revision, summary }) =>
      block.notes
        .filter((note) => note.revision === revision)
        .map(({ excerpt }) => summaryNote(summary, tag, excerpt, caches)),
    )
    .join('\n');
  const uncorrected = analysisOf(meter, sources).pool.uncorrected(
    ({ turn, weight }) => turns.has(turn) && weight >= preferenceWeight,
    (quote) => shown.includes(quote),
  );
  return new Set(uncorrected.map(({ turn }) => turn));
}
