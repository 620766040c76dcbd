import { preferenceWeight, type SummaryLine } from '#conversation';
import type { CoverAnalysis } from '../caches/cover-analysis.js';
import type { SummaryAllowance, SummaryBlock } from '../caches/known-sizes.js';
import { correctionNote } from '../render/v2/recall-wording.js';
import type { RecalledMessage } from '../request.js';
import type { SelectedPassages, SelectedSummary } from '../selection/selection.js';
import { sum } from '../sum.js';
import { fitRecalled, type RecallNote, recalledTurns } from './fit-recalled.js';
import { analysisOf, textOf } from './fit-summaries.js';
import type { SentTurn, TokenMeter } from './token-meter.js';

/** What a query adds to a prompt. */
export interface RecallBlock {
  /** Oldest first. */
  readonly turns: readonly SentTurn[];
  readonly passages: readonly SelectedPassages[];
  readonly corrections: readonly SelectedSummary[];
  readonly tokens: number;
  /** The turns that are not recalled, because the corrections of their rules had no room. */
  readonly withheld: number;
}

export const nothingRecalled: RecallBlock = {
  turns: [],
  passages: [],
  corrections: [],
  tokens: 0,
  withheld: 0,
};

/** The summaries of a prompt: those on offer, and what was fitted of them. */
interface Summaries {
  readonly layout: SummaryAllowance;
  readonly block: SummaryBlock;
}

/** By each rule or preference that the note states, the corrections that the prompt lacks. */
function missingCorrections(
  meter: TokenMeter,
  { pool }: CoverAnalysis,
  block: SummaryBlock,
  recalled: RecallNote,
): Map<SummaryLine, SummaryLine[]> {
  const turns = new Set(recalled.chosen.map(({ content }) => content.turn));
  const shown = textOf(meter, block);
  const isRecalled = ({ turn, quote }: SummaryLine): boolean =>
    turns.has(turn) && recalled.text.includes(quote);
  return pool.missingCorrections(
    (line) => line.weight >= preferenceWeight && isRecalled(line),
    (line) => isRecalled(line) || shown.includes(line.quote),
  );
}

/** A note for each turn that has corrections, with the summary that they come from. */
function correctionNotes(
  meter: TokenMeter,
  cover: CoverAnalysis,
  lines: ReadonlySet<SummaryLine>,
): SelectedSummary[] {
  return cover.sources.flatMap(({ revision, summary }, place) => {
    const { summaryId, summaryRevision } = summary;
    const own = cover.lines[place]!.filter((line) => lines.has(line));
    return Array.from(new Set(own.map(({ turn }) => turn)), (turn) => {
      const lineBits = cover.bitsOf(place, new Set(own.filter((line) => line.turn === turn)));
      const excerpt = { lineBits, proseLines: 0, textLength: 0 };
      const tokens = meter.note(correctionNote(summary, excerpt));
      return { firstTurn: turn, lastTurn: turn, tokens, revision, summaryId, summaryRevision, excerpt };
    });
  });
}

function blockOf(note: RecallNote, corrections: readonly SelectedSummary[] = [], withheld = 0): RecallBlock {
  return {
    turns: recalledTurns(note),
    passages: note.chosen.flatMap(({ content, passages }) =>
      passages ? { revision: content.entry.revision, ranges: passages } : [],
    ),
    corrections,
    tokens: note.tokens + sum(corrections, ({ tokens }) => tokens),
    withheld,
  };
}

/**
 * Fills the room for recall. A recalled rule needs its correction. The summaries must not depend on the query, so
 * a correction that they lack follows the recalled messages, and where it has no room the rule is withheld.
 */
export function fillRecall(
  meter: TokenMeter,
  { layout, block }: Summaries,
  bestFirst: readonly RecalledMessage[],
  roomTokens: number,
): RecallBlock {
  const cover = block.constraintsLeftOut > 0 ? analysisOf(meter, layout) : undefined;
  const withheld = new Set<number>();
  let hits = bestFirst;
  let noteTokens = roomTokens;
  // Each round leaves out at least one hit.
  for (;;) {
    const note = fitRecalled(meter, hits, noteTokens);
    const missing = cover && missingCorrections(meter, cover, block, note);
    if (!cover || !missing?.size) return blockOf(note, [], withheld.size);
    const corrections = correctionNotes(meter, cover, new Set([...missing.values()].flat()));
    const filled = blockOf(note, corrections, withheld.size);
    if (filled.tokens <= roomTokens) return filled;

    const correctionTokens = filled.tokens - note.tokens;
    const hasRoom = note.chosen.length > 1 && correctionTokens <= roomTokens / 2;
    if (hasRoom) noteTokens = roomTokens - correctionTokens;
    else withheld.add(Math.min(...Array.from(missing.keys(), ({ turn }) => turn)));
    const chosen = new Set(note.chosen.map(({ content }) => content.entry.revision));
    hits = hits.filter(({ turn, revision }) => chosen.has(revision) && !withheld.has(turn));
  }
}
