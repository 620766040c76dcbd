import type { AllowedSummaries, SummaryBlock } from '../plan/known-sizes.js';
import type { Layout } from '../plan/layouts.js';
import { contentOf } from '../request.js';
import { summaryNote } from '../render/v1/wording.js';
import { factsOf, type Source } from './cover-facts.js';
import type { Scale } from './token-meter.js';
import { SummaryFitter } from './summary-fitter.js';

/** From this weight a constraint is at least a stated preference. Lighter ones are mostly talk. */
const preferenceWeight = 45;

const noSummaries: SummaryBlock = { notes: [], tokens: 0, constraintsLeftOut: 0, shortened: 0 };
const noTurns: ReadonlySet<number> = new Set();

function sourcesOf({ contents }: Scale, { summaries }: Pick<Layout, 'summaries'>): Source[] {
  const sources: Source[] = [];
  for (const { revision } of summaries) {
    const summary = contentOf(contents, 'summary', revision);
    if (summary) sources.push({ revision, summary });
  }
  return sources;
}

/** The summaries of a layout within its allowance. The constraints of `quotedTurns` and their corrections go first. */
export function fitSummaries(scale: Scale, layout: AllowedSummaries, quotedTurns = noTurns): SummaryBlock {
  const { known, amendedRevision, target } = scale;
  const sources = sourcesOf(scale, layout);
  if (sources.length === 0) return noSummaries;
  const isUsual = quotedTurns.size === 0 && sources.length === layout.summaries.length;
  let block = isUsual ? known.block(layout, amendedRevision) : undefined;
  if (block) return block;
  block = new SummaryFitter(scale, factsOf(sources, target.counter), quotedTurns).fit(layout);
  if (isUsual) known.keepBlock(layout, amendedRevision, block);
  return block;
}

/** Those of `turns` that state a rule or a preference whose correction the block leaves out. */
export function uncorrectedTurns(
  scale: Scale,
  layout: Pick<Layout, 'summaries'>,
  block: SummaryBlock,
  turns: ReadonlySet<number>,
): Set<number> {
  if (block.constraintsLeftOut === 0) return new Set();
  const sources = sourcesOf(scale, layout);
  const shown = sources
    .flatMap(({ revision, summary }) =>
      block.notes.filter((row) => row[3] === revision).map((row) => summaryNote(summary, scale.tag, row[6])),
    )
    .join('\n');
  const uncorrected = factsOf(sources, scale.target.counter).pool.uncorrected(
    ({ turn, weight }) => turns.has(turn) && weight >= preferenceWeight,
    (quote) => shown.includes(quote),
  );
  return new Set(uncorrected.map(({ turn }) => turn));
}
