import './tree.css';
import {
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import type { Summary } from '../api/types.js';
import { useShortcuts } from '../navigation/shortcuts.js';
import { count, number, span, type TurnRange, turnRange } from '../ui/format.js';
import { dependentsOf, inputsOf } from './lineage.js';
import { placeOf, TreeBar } from './tree-bar.js';
import {
  barsOf,
  type Lane,
  lanesOf,
  middleOf,
  overlaps,
  ticksOf,
  turnsIn,
  viewAround,
  viewShowing,
} from './tree-layout.js';
import type { SummaryNode } from './tree-nodes.js';

interface SummaryTreeProps {
  readonly axis: keyof typeof axes;
  readonly nodes: readonly SummaryNode[];
  /** Also those that another tree draws. */
  readonly summaries: readonly Summary[];
  /** The axis reaches at least this far. */
  readonly lastTurn?: number;
  /** Whether the zoom keys are for this tree. */
  readonly hasShortcuts: boolean;
  /** The summary that an arrow key has chosen. The tree that draws it takes the focus. */
  readonly movedTo: RefObject<string | undefined>;
  readonly heading?: ReactNode;
  readonly selectedId: string | undefined;
  /** Selects a summary without a step in the browser's history. */
  readonly onMove: (summaryId: string) => void;
}

const axes = {
  turns: { label: 'Summary tree', unit: 'Turn', bottomLane: 'Leaves', describe: turnRange },
  spans: {
    label: 'Span summaries',
    unit: 'Span',
    bottomLane: 'Spans',
    describe: (view: TurnRange) => `spans ${span(view)}`,
  },
};

/** If each summary builds on the one before, each has a level of its own. So the lanes are paged too. */
const maxLanes = 8;

export function SummaryTree(props: SummaryTreeProps): ReactNode {
  const { nodes, summaries, lastTurn = 1, hasShortcuts, movedTo, heading, selectedId, onMove } = props;
  const words = axes[props.axis];
  const axisTurns = nodes.reduce((last, node) => Math.max(last, node.lastTurn), lastTurn);
  const whole = { firstTurn: 1, lastTurn: axisTurns };
  const [zoom, setZoom] = useState<TurnRange>();
  const view = zoom ? viewAround(middleOf(zoom), turnsIn(zoom), axisTurns) : whole;
  const show = (next: TurnRange): void => setZoom(turnsIn(next) < axisTurns ? next : undefined);
  const change = (scale: number, shift = 0): void =>
    show(viewAround(middleOf(view) + shift * turnsIn(view), turnsIn(view) * scale, axisTurns));
  useShortcuts(hasShortcuts ? { '+': () => change(1 / 3), '-': () => change(3) } : {});

  const { element: axis, widthPx } = useWidth();
  const lanes = useMemo(() => lanesOf(nodes), [nodes]);
  const dependents = useMemo(() => dependentsOf(summaries, selectedId ?? ''), [summaries, selectedId]);
  const dependentIds = new Set(dependents.map(({ summaryId }) => summaryId));
  const selected = nodes.find(({ summaryId }) => summaryId === selectedId);
  const selectedLane = lanes.findIndex(({ items }) => selected && items.includes(selected));

  const [laneOffset, setLaneOffset] = useState(0);
  const topLane = Math.max(0, Math.min(laneOffset, lanes.length - maxLanes));
  const [revealedId, setRevealedId] = useState<string>();
  if (selected && revealedId !== selectedId && widthPx > 0) {
    setRevealedId(selectedId);
    show(viewShowing(selected, view, axisTurns, widthPx));
    setLaneOffset(Math.min(selectedLane, Math.max(topLane, selectedLane - maxLanes + 1)));
  }

  const body = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (movedTo.current !== selectedId || selectedId !== revealedId || !selected) return;
    movedTo.current = undefined;
    body.current?.querySelector<HTMLElement>('[aria-current]')?.focus();
  }, [movedTo, revealedId, selected, selectedId]);
  const move = (event: KeyboardEvent): void => {
    if (!event.key.startsWith('Arrow') || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = selected
      ? neighbour(event.key, selected, lanes[selectedLane], summaries)
      : lanes[0]?.items[0];
    movedTo.current = next?.summaryId;
    if (next) onMove(next.summaryId);
  };

  const rows = lanes
    .slice(topLane, topLane + maxLanes)
    .map((lane) => ({ lane, bars: barsOf(lane, view, widthPx) }));
  const bars = rows.flatMap((row) => row.bars);
  const tabStop = bars.find(({ items }) => selected && items.includes(selected)) ?? bars[0];
  const invalid = nodes.filter(({ summary }) => summary.status === 'invalid');
  const nextInvalid = invalid[(invalid.findIndex((one) => one === selected) + 1) % invalid.length];
  const lanesBelow = lanes.length - topLane - rows.length;

  return (
    <section className="tree" aria-label={words.label}>
      <div className="row">
        {heading}
        <p className="facts">
          <span>{count(nodes.length, 'summary', 'summaries')}</span>
          <span>{number(invalid.length)} invalid</span>
          <span>showing {words.describe(view)}</span>
        </p>
        <div className="row push tree-tools">
          {nextInvalid && <button onClick={() => onMove(nextInvalid.summaryId)}>Next invalid</button>}
          {topLane > 0 && (
            <button onClick={() => setLaneOffset(topLane - maxLanes)}>{number(topLane)} above</button>
          )}
          {lanesBelow > 0 && (
            <button onClick={() => setLaneOffset(topLane + maxLanes)}>{number(lanesBelow)} below</button>
          )}
          <button
            aria-label={`Earlier ${props.axis}`}
            disabled={view.firstTurn === 1}
            onClick={() => change(1, -0.6)}
          >
            ‹
          </button>
          <button
            aria-label={`Later ${props.axis}`}
            disabled={view.lastTurn === axisTurns}
            onClick={() => change(1, 0.6)}
          >
            ›
          </button>
          <button aria-label="Zoom out" disabled={!zoom} onClick={() => change(3)}>
            −
          </button>
          <button aria-label="Zoom in" onClick={() => change(1 / 3)}>
            +
          </button>
          <button disabled={!zoom} onClick={() => show(whole)}>
            All
          </button>
        </div>
      </div>
      <div ref={body} onKeyDown={move}>
        {rows.map(({ lane, bars: ofLane }, index) => (
          <div key={topLane + index} className="tree-lane">
            <span>{lane.level === 0 ? words.bottomLane : `Level ${number(lane.level)}`}</span>
            <div>
              {ofLane.map((bar) => (
                <TreeBar
                  key={bar.items[0]?.summaryId}
                  {...{ bar, view, selectedId, dependentIds }}
                  isTabStop={bar === tabStop}
                  onZoom={(range) => show(viewAround(middleOf(range), turnsIn(range) * 1.2, axisTurns))}
                />
              ))}
            </div>
          </div>
        ))}
      </div>
      <div className="tree-lane tree-axis" aria-hidden>
        <span>{words.unit}</span>
        <div ref={axis}>
          {selected && overlaps(selected, view) && <i style={placeOf(selected, view)} />}
          {ticksOf(view, widthPx).map((turn) => (
            <span key={turn} style={placeOf({ firstTurn: turn, lastTurn: turn }, view)}>
              {number(turn)}
            </span>
          ))}
        </div>
      </div>
    </section>
  );
}

function neighbour(
  key: string,
  node: SummaryNode,
  lane: Lane<SummaryNode> | undefined,
  all: readonly Summary[],
): { summaryId: string } | undefined {
  if (key === 'ArrowUp') return dependentsOf(all, node.summaryId)[0];
  if (key === 'ArrowDown') return inputsOf(all, node.summary)[0];
  return lane?.items[lane.items.indexOf(node) + (key === 'ArrowLeft' ? -1 : 1)];
}

function useWidth(): { element: RefObject<HTMLDivElement | null>; widthPx: number } {
  const element = useRef<HTMLDivElement>(null);
  const [widthPx, setWidthPx] = useState(0);
  useLayoutEffect(() => {
    const measured = element.current as HTMLElement;
    const observer = new ResizeObserver(() => setWidthPx(measured.clientWidth));
    setWidthPx(measured.clientWidth);
    observer.observe(measured);
    return () => observer.disconnect();
  }, []);
  return { element, widthPx };
}
