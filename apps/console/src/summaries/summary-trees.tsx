import { type ReactNode, useMemo, useRef } from 'react';
import type { Summary } from '../api/types.js';
import { amendRoute } from '../navigation/route.js';
import { number } from '../ui/format.js';
import { SummaryTree } from './summary-tree.js';
import { longTurnsOf, spanNodes, turnNodes } from './tree-nodes.js';

interface SummaryTreesProps {
  readonly summaries: readonly Summary[];
  readonly selected: Summary | undefined;
  readonly lastTurn: number;
}

function select(summaryId: string | undefined): void {
  amendRoute({ summary: summaryId, summaryRevision: undefined });
}

/** The tree of whole turns, and under it the spans of one long turn, which would be a single point on its axis. */
export function SummaryTrees({ summaries, selected, lastTurn }: SummaryTreesProps): ReactNode {
  const ofTurns = useMemo(() => turnNodes(summaries), [summaries]);
  const longTurns = useMemo(() => longTurnsOf(summaries), [summaries]);
  const shownTurn = selected
    ? longTurns.find((turn) => selected.firstTurn <= turn && turn <= selected.lastTurn)
    : longTurns.at(-1);
  const ofSpans = useMemo(() => spanNodes(summaries, shownTurn ?? 0), [summaries, shownTurn]);
  const movedTo = useRef<string>(undefined);
  const shared = { summaries, movedTo, selectedId: selected?.summaryId, onMove: select };
  const isInSpans = ofTurns.length === 0 || selected?.firstMessageId !== undefined;

  const turnChoice = (
    <select
      aria-label="Long turn"
      value={shownTurn ?? ''}
      onChange={({ target }) => select(spanNodes(summaries, Number(target.value))[0]?.summaryId)}
    >
      {shownTurn === undefined && <option value="">Look inside a long turn…</option>}
      {longTurns.map((turn) => (
        <option key={turn} value={turn}>
          Inside turn {number(turn)}
        </option>
      ))}
    </select>
  );
  return (
    <>
      {ofTurns.length > 0 && (
        <SummaryTree {...shared} axis="turns" nodes={ofTurns} lastTurn={lastTurn} hasShortcuts={!isInSpans} />
      )}
      {shownTurn !== undefined && (
        <SummaryTree
          {...shared}
          key={shownTurn}
          axis="spans"
          nodes={ofSpans}
          heading={turnChoice}
          hasShortcuts={isInSpans}
        />
      )}
      {shownTurn === undefined && longTurns.length > 0 && <div className="tree">{turnChoice}</div>}
    </>
  );
}
