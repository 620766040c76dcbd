import type { SummaryAllowance, SummaryBlock } from '../caches/known-sizes.js';
import { contentOf } from '../request.js';
import { summaryNote } from '../render/v1/wording.js';
import { CoverAnalysis, type Source } from '../caches/cover-analysis.js';
import type { Scale } from './token-meter.js';
import { SummaryFitter } from './summary-fitter.js';

/** From this weight a constraint is at least a stated preference. Lighter ones are mostly talk. */
const preferenceWeight = 45;

const noSummaries: SummaryBlock = { notes: [], tokens: 0, constraintsLeftOut: 0, shortened: 0 };
const noTurns: ReadonlySet<number> = new Set();

function sourcesOf({ contents }: Scale, { summaries }: SummaryAllowance): Source[] {
  const sources: Source[] = [];
  for (const { revision } of summaries) {
    const summary = contentOf(contents, 'summary', revision);
    if (summary) sources.push({ revision, summary });
  }
  return sources;
}

function analysisOf({ plan: { caches, target } }: Scale, sources: readonly Source[]): CoverAnalysis {
  const last = sources.at(-1)!.summary;
  let analysis = caches.covers.get(last);
  if (!analysis?.isFor(sources, target.counter))
    caches.covers.set(last, (analysis = new CoverAnalysis(sources, target.counter)));
  return analysis;
}

/** The summaries of a layout within its allowance. The constraints of `quotedTurns` and their corrections go first. */
export function fitSummaries(scale: Scale, layout: SummaryAllowance, quotedTurns = noTurns): SummaryBlock {
  const { known } = scale;
  const { amendedRevision } = scale.plan;
  const sources = sourcesOf(scale, layout);
  if (sources.length === 0) return noSummaries;
  const isUsual = quotedTurns.size === 0 && sources.length === layout.summaries.length;
  let block = isUsual ? known.block(layout, amendedRevision) : undefined;
  if (block) return block;
  block = new SummaryFitter(scale, analysisOf(scale, sources), quotedTurns).fit(layout);
  if (isUsual) known.keepBlock(layout, amendedRevision, block);
  return block;
}

/** Those of `turns` that state a rule or a preference whose correction the block leaves out. */
export function uncorrectedTurns(
  scale: Scale,
  layout: SummaryAllowance,
  block: SummaryBlock,
  turns: ReadonlySet<number>,
): Set<number> {
  if (block.constraintsLeftOut === 0) return new Set();
  const sources = sourcesOf(scale, layout);
  const shown = sources
    .flatMap(({ revision, summary }) =>
      block.notes
        .filter((row) => row[3] === revision)
        .map((row) => summaryNote(summary, scale.plan.tag, row[6], scale.plan.caches)),
    )
    .join('\n');
  const uncorrected = analysisOf(scale, sources).pool.uncorrected(
    ({ turn, weight }) => turns.has(turn) && weight >= preferenceWeight,
    (quote) => shown.includes(quote),
  );
  return new Set(uncorrected.map(({ turn }) => turn));
}
