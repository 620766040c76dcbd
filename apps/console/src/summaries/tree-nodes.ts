import { byStart } from '#contracts';
import type { Summary } from '../api/types.js';
import type { TreeNode } from './tree-layout.js';

/** A summary with its place on a tree's axis. */
export interface SummaryNode extends TreeNode {
  readonly summary: Summary;
}

/** The summaries of whole turns, on an axis of turns. */
export function turnNodes(summaries: readonly Summary[]): SummaryNode[] {
  return summaries
    .filter(({ firstMessageId }) => firstMessageId === undefined)
    .map((summary) => nodeOf(summary, summary.firstTurn, summary.lastTurn));
}

/** The span summaries of one turn, on an axis that counts its spans from 1. */
export function spanNodes(summaries: readonly Summary[], turn: number): SummaryNode[] {
  const inTurn = summaries.filter((one) => one.firstMessageId !== undefined && one.firstTurn === turn);
  const spans = inTurn.filter(({ level }) => level === 0).toSorted(byStart);
  const nodes = new Map(spans.map((span, index) => [span.summaryId, nodeOf(span, index + 1, index + 1)]));
  // The API lists each summary after its inputs.
  for (const rollUp of inTurn.filter(({ level }) => level > 0)) {
    const inputs = rollUp.inputs.flatMap(({ summaryId }) => nodes.get(summaryId) ?? []);
    if (inputs.length === 0) continue;
    const first = Math.min(...inputs.map(({ firstTurn }) => firstTurn));
    const last = Math.max(...inputs.map(({ lastTurn }) => lastTurn));
    nodes.set(rollUp.summaryId, nodeOf(rollUp, first, last));
  }
  return [...nodes.values()];
}

/** The turns that have span summaries, ascending. */
export function longTurnsOf(summaries: readonly Summary[]): number[] {
  const turns = summaries.flatMap(({ firstTurn, firstMessageId }) =>
    firstMessageId === undefined ? [] : firstTurn,
  );
  return [...new Set(turns)].toSorted((a, b) => a - b);
}

function nodeOf(summary: Summary, firstTurn: number, lastTurn: number): SummaryNode {
  return { summaryId: summary.summaryId, level: summary.level, firstTurn, lastTurn, summary };
}
