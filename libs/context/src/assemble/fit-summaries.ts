import { fitConstraints, type Constraint, type SummaryVersion } from '#conversation';
import type { TokenCounter } from '#messages';
import type { Layout } from '../plan/layouts.js';
import { contentOf } from '../request.js';
import { summaryNote } from '../selection/notes.js';
import type { Scale } from './scale.js';
import { SummaryFitter, type Allowance, type Source, type SummaryBlock } from './summary-fitter.js';

/** From this weight a constraint is at least a stated preference. Lighter ones are mostly talk. */
const preferenceWeight = 45;
const blocksKept = 8;

const noSummaries: SummaryBlock = { notes: [], tokens: 0, constraintsLeftOut: 0, shortened: 0 };
const noTurns: ReadonlySet<number> = new Set();

interface Fitted {
  readonly key: string;
  readonly counter: TokenCounter;
  readonly block: SummaryBlock;
}

/**
 * On the last summary of a cover. Between two moves of the cut, every prompt asks for the same block.
 * A block holds no text, so it lives as long as the state does.
 */
const fitted = new WeakMap<SummaryVersion, readonly Fitted[]>();

function sourcesOf({ contents }: Scale, { summaries }: Pick<Layout, 'summaries'>): Source[] {
  const sources: Source[] = [];
  for (const { revision } of summaries) {
    const summary = contentOf(contents, 'summary', revision);
    if (summary) sources.push({ revision, summary });
  }
  return sources;
}

/** The summaries of a layout within its allowance. The constraints of `quotedTurns` and their corrections go first. */
export function fitSummaries(
  scale: Scale,
  layout: Allowance & Pick<Layout, 'summaries'>,
  quotedTurns = noTurns,
): SummaryBlock {
  const sources = sourcesOf(scale, layout);
  const last = layout.summaries.at(-1)?.version;
  if (!last || sources.length === 0) return noSummaries;
  const fit = (): SummaryBlock => new SummaryFitter(scale, sources, quotedTurns).fit(layout);
  if (quotedTurns.size > 0) return fit();

  const { counter } = scale.target;
  let key = `${scale.amendedRevision} ${layout.summaryTokens} ${layout.ruleTokens}`;
  for (const { revision } of sources) key += ` ${revision}`;
  const known = fitted.get(last) ?? [];
  const found = known.find((own) => own.counter === counter && own.key === key);
  if (found) return found.block;
  const block = fit();
  fitted.set(last, [{ key, counter, block }, ...known.slice(0, blocksKept - 1)]);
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
  const all = sources.flatMap(({ summary }) => summary.content.constraints);
  const leftOut = all.filter(({ quote }) => !shown.includes(quote));
  const isStated = ({ turn, weight }: Constraint): boolean => turns.has(turn) && weight >= preferenceWeight;
  const stated = leftOut.filter(isStated);
  if (stated.length === 0) return new Set();
  // With no room for anything else, a free constraint stays unless it needs a correction that is not free.
  const asked = leftOut.map((own): Constraint => (isStated(own) ? { ...own, required: true } : own));
  const standing = fitConstraints(asked, 0, (own) => (isStated(own) ? 0 : 1));
  const quotes = new Set(standing.map(({ quote }) => quote));
  return new Set(stated.filter(({ quote }) => !quotes.has(quote)).map(({ turn }) => turn));
}
