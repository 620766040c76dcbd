import { isConstraint, type SummaryLine } from '#conversation';
import { CoverAnalysis, type CoverSummary } from '../caches/cover-analysis.js';
import type { NewerGroup, SummaryAllowance, SummaryBlock } from '../caches/known-sizes.js';
import { summaryNote } from '../render/v2/summary-wording.js';
import { contentOf } from '../request.js';
import { sum } from '../sum.js';
import { QuoteFinder } from './quote-finder.js';
import { SummaryFitter } from './summary-fitter.js';
import type { TokenMeter } from './token-meter.js';

/** Each group's rules may take more than its room. Past this factor, all the summaries compete for one room instead. */
const overrun = 1.1;

/** The oldest summary is analysed with the older ones and with all, for each of two budgets. */
const analysesKept = 4;

export const noSummaries: SummaryBlock = { notes: [], tokens: 0, constraintsLeftOut: 0, shortened: 0 };

/** Undefined where there is no summary to read. */
export function analysisOf(meter: TokenMeter, { summaries }: SummaryAllowance): CoverAnalysis | undefined {
  const { caches, target } = meter.plan;
  const sources = summaries.flatMap(({ revision }): CoverSummary | [] => {
    const summary = contentOf(meter.contents, 'summary', revision);
    return summary ? { revision, summary, lines: caches.of(summary).lines } : [];
  });
  const first = sources[0]?.summary;
  if (!first) return undefined;
  const known = caches.of(first);
  const analysis =
    known.covers.find((own) => own.isFor(sources, target.counter)) ??
    new CoverAnalysis(sources, target.counter, meter.known.summaryLines);
  known.covers = [analysis, ...known.covers.filter((own) => own !== analysis)].slice(0, analysesKept);
  return analysis;
}

/** All the text of a block. */
export function textOf({ plan, contents }: TokenMeter, { notes }: SummaryBlock): string {
  return notes
    .map(({ revision, excerpt }) =>
      summaryNote(contentOf(contents, 'summary', revision)!, plan.tag, excerpt, plan.caches),
    )
    .join('\n');
}

function joined(first: SummaryBlock, second: SummaryBlock): SummaryBlock {
  return {
    notes: [...first.notes, ...second.notes],
    tokens: first.tokens + second.tokens,
    constraintsLeftOut: first.constraintsLeftOut + second.constraintsLeftOut,
    shortened: first.shortened + second.shortened,
  };
}

function fitTogether(
  meter: TokenMeter,
  layout: SummaryAllowance,
  corrections?: ReadonlySet<SummaryLine>,
): SummaryBlock {
  const analysis = analysisOf(meter, layout);
  return analysis ? new SummaryFitter(meter, analysis, corrections).fit(layout) : noSummaries;
}

/** The corrections that a block lacks, among the lines of all the layout's summaries. */
function missingCorrections(
  meter: TokenMeter,
  layout: SummaryAllowance,
  block: SummaryBlock,
): Set<SummaryLine> {
  const cover = analysisOf(meter, layout);
  if (!cover?.constraints.length) return new Set();
  const shown = new QuoteFinder(textOf(meter, block));
  const isShown = ({ quote }: SummaryLine): boolean => shown.has(quote);
  const missing = cover.pool.missingCorrections((line) => isConstraint(line) && isShown(line), isShown);
  return new Set([...missing.values()].flat());
}

function constraintsOf({ contents }: TokenMeter, { summaries }: SummaryAllowance): SummaryLine[] {
  return summaries.flatMap(
    ({ revision }) => contentOf(contents, 'summary', revision)?.content.constraints ?? [],
  );
}

/** The older summaries, and then each newer group in its own room. Undefined if that overruns or loses a correction. */
function fitInGroups(
  meter: TokenMeter,
  layout: SummaryAllowance,
  newer: readonly NewerGroup[],
): SummaryBlock | undefined {
  const { summaries, summaryTokens } = layout;
  let end = summaries.length - sum(newer, ({ count }) => count);
  const olderTokens = summaryTokens - sum(newer, ({ tokens }) => tokens);
  const older = {
    ...layout,
    summaries: summaries.slice(0, end),
    summaryTokens: olderTokens,
    newer: undefined,
  };
  const blocks = [fitSummaries(meter, older)];
  const corrections = new Set<SummaryLine>();
  let checkedBlocks = 0;
  for (const { count, tokens } of newer) {
    const group = { ...older, summaries: summaries.slice(end, (end += count)), summaryTokens: tokens };
    const constraints = constraintsOf(meter, group);
    // Only a constraint corrects another, so a group with none need not know what the earlier blocks lack.
    for (; constraints.length > 0 && checkedBlocks < blocks.length; checkedBlocks++)
      for (const line of missingCorrections(meter, layout, blocks[checkedBlocks]!)) corrections.add(line);
    const corrects = constraints.some((line) => corrections.has(line));
    blocks.push(corrects ? fitTogether(meter, group, corrections) : fitSummaries(meter, group));
  }
  const block = blocks.reduce(joined);
  const isWithinRoom = block.tokens <= overrun * Math.max(summaryTokens, layout.ruleTokens);
  return isWithinRoom && missingCorrections(meter, layout, block).size === 0 ? block : undefined;
}

export function fitSummaries(meter: TokenMeter, layout: SummaryAllowance): SummaryBlock {
  const { known, plan } = meter;
  const isAllRead = layout.summaries.every(({ revision }) => meter.contents.has(revision));
  let block = isAllRead ? known.block(layout, plan.amendedRevision) : undefined;
  if (block) return block;
  block = (layout.newer && fitInGroups(meter, layout, layout.newer)) ?? fitTogether(meter, layout);
  if (isAllRead) known.keepBlock(layout, plan.amendedRevision, block);
  return block;
}
