import './transcript.css';
import { type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import type { TurnRange } from '../ui/format.js';
import { Failure, Loading } from '../ui/states.js';
import { type TurnActions, TurnCard } from './turn-card.js';
import { useTurnWindow } from './use-turn-window.js';

interface TurnScrollerProps {
  readonly label: string;
  readonly range: TurnRange;
  /** The turn to open at. Default: the end. To move it, mount the scroller anew. */
  readonly start?: number;
  readonly highlighted?: number;
  readonly mark?: string;
  readonly actions?: TurnActions;
  readonly onPosition?: (turn: number) => void;
}

/** What must stay in place on screen as pages come and go. */
type Anchor = { turn: number; offsetPx: number } | 'end';

const readAheadPx = 1500;

export function TurnScroller(props: TurnScrollerProps): ReactNode {
  const { label, range, start, highlighted, mark, actions, onPosition } = props;
  const pages = useTurnWindow(range, start, useId());
  const turns = pages.data?.pages.flatMap((page) => page.turns) ?? [];
  const scroller = useRef<HTMLDivElement>(null);
  const anchor = useRef<Anchor>(start === undefined ? 'end' : { turn: start, offsetPx: 0 });

  const readAhead = (element: HTMLElement): void => {
    if (pages.isFetching || pages.error) return;
    const options = { cancelRefetch: false };
    if (pages.hasPreviousPage && element.scrollTop < readAheadPx) void pages.fetchPreviousPage(options);
    else if (pages.hasNextPage && distanceToEnd(element) < readAheadPx) void pages.fetchNextPage(options);
  };

  const follow = (element: HTMLElement): void => {
    const top = cardsOf(element).find((card) => card.offsetTop + card.offsetHeight > element.scrollTop + 1);
    if (!top) return;
    const isAtEnd = !pages.hasNextPage && distanceToEnd(element) < 2;
    anchor.current = isAtEnd ? 'end' : { turn: turnOf(top), offsetPx: top.offsetTop - element.scrollTop };
    onPosition?.(isAtEnd ? range.lastTurn : turnOf(top));
    readAhead(element);
  };

  useLayoutEffect(() => {
    if (scroller.current) restore(scroller.current, anchor.current);
  }, [pages.data]);
  useLayoutEffect(() => {
    if (scroller.current) readAhead(scroller.current);
  });

  return (
    <div
      ref={scroller}
      className="turn-scroller"
      role="region"
      aria-label={label}
      tabIndex={0}
      onScroll={({ currentTarget }) => follow(currentTarget)}
    >
      {pages.error && <Failure error={pages.error} onRetry={pages.refetch} />}
      {pages.isPending && <Loading />}
      {turns.map((turn) => (
        <TurnCard
          key={turn.turn}
          turn={turn}
          isHighlighted={turn.turn === highlighted}
          mark={mark}
          actions={actions}
        />
      ))}
      {pages.isSuccess && !pages.isFetching && turns.length === 0 && (
        <p className="loading">These turns were retracted.</p>
      )}
    </div>
  );
}

function restore(element: HTMLElement, anchor: Anchor): void {
  const card = anchor === 'end' ? undefined : cardsOf(element).find((one) => turnOf(one) >= anchor.turn);
  const top = card && anchor !== 'end' ? card.offsetTop - anchor.offsetPx : element.scrollHeight;
  // Even a write of the same position would cut a smooth scroll short.
  if (Math.abs(element.scrollTop - top) >= 1) element.scrollTop = top;
}

function cardsOf(element: HTMLElement): HTMLElement[] {
  return Array.from(element.querySelectorAll<HTMLElement>('[data-turn]'));
}

function turnOf(card: HTMLElement): number {
  return Number(card.dataset.turn);
}

function distanceToEnd({ scrollHeight, scrollTop, clientHeight }: HTMLElement): number {
  return scrollHeight - scrollTop - clientHeight;
}
