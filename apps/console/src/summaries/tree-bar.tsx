import type { CSSProperties, ReactNode } from 'react';
import { useHref } from '../navigation/route.js';
import { historyRange, messageRange, number, percent, span, type TurnRange } from '../ui/format.js';
import { kindOf, titleOf } from './lineage.js';
import { type Bar, turnsIn } from './tree-layout.js';
import type { SummaryNode } from './tree-nodes.js';

interface TreeBarProps {
  readonly bar: Bar<SummaryNode>;
  readonly view: TurnRange;
  readonly selectedId: string | undefined;
  /** The summaries that were built on the selected one. */
  readonly dependentIds: ReadonlySet<string>;
  readonly isTabStop: boolean;
  readonly onZoom: (range: TurnRange) => void;
}

export function TreeBar({ bar, view, selectedId, dependentIds, isTabStop, onZoom }: TreeBarProps): ReactNode {
  const href = useHref();
  const items = bar.items.map(({ summary }) => summary);
  const invalid = items.filter(({ status }) => status === 'invalid').length;
  const shared = {
    className: 'tree-bar',
    style: placeOf(bar, view),
    tabIndex: isTabStop ? 0 : -1,
    'aria-current': items.some(({ summaryId }) => summaryId === selectedId) || undefined,
    'data-status': invalid > 0 ? 'invalid' : items.every(({ complete }) => complete) ? 'valid' : 'incomplete',
    'data-dependent': items.some(({ summaryId }) => dependentIds.has(summaryId)),
  };

  // A bar is named by its content, so that voice control can say what is on screen.
  const summary = items[0]!;
  if (items.length > 1) {
    const group = `summaries of ${historyRange({ ...items.at(-1)!, firstTurn: summary.firstTurn, firstMessageId: summary.firstMessageId })},`;
    const title = `${number(items.length)} ${group} ${number(invalid)} invalid. Zoom in`;
    return (
      <button {...shared} data-group title={title} onClick={() => onZoom(bar)}>
        <span className="tree-revision">×{number(items.length)}</span>
        <span className="unseen">{group}</span>
        <span className={invalid > 0 ? 'tree-range' : 'unseen'}>{number(invalid)} invalid</span>
        <span className="unseen">(zoom in)</span>
      </button>
    );
  }
  const { summaryId, summaryRevision, text } = summary;
  const status = shared['data-status'];
  const title = `${titleOf(summary)}, revision ${summaryRevision}, ${status}`;
  return (
    <a {...shared} href={href({ view: 'summaries', summary: summaryId })} title={title}>
      <span className="unseen">{kindOf(summary)}</span>
      <span className="tree-revision">r{summaryRevision}</span>
      <span className="tree-range">{messageRange(summary) ?? span(summary)}</span>
      <span className={status === 'valid' ? 'unseen' : 'tree-range'}>{status}</span>
      {invalid === 0 && <bdi className="tree-text">{text.slice(0, 200)}</bdi>}
    </a>
  );
}

export function placeOf(range: TurnRange, view: TurnRange): CSSProperties {
  const firstTurn = Math.max(range.firstTurn, view.firstTurn);
  const lastTurn = Math.min(range.lastTurn, view.lastTurn);
  return {
    left: percent((firstTurn - view.firstTurn) / turnsIn(view)),
    width: percent(turnsIn({ firstTurn, lastTurn }) / turnsIn(view)),
  };
}
