import './transcript.css';
import { type ReactNode, useId, useLayoutEffect, useRef, useState } from 'react';
import { BeforeUpdate } from '../ui/before-update.js';
import type { TurnRange } from '../ui/format.js';
import { Failure, Loading } from '../ui/states.js';
import { type TurnActions, TurnCard } from './turn-card.js';
import { useTurnWindow, windowTurns } from './use-turn-window.js';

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
  const [skips, setSkips] = useState(0);
  const pages = useTurnWindow(range, skips === 0 ? start : undefined, `${useId()} ${skips}`);
  const turns = pages.data?.pages.flatMap((page) => page.turns) ?? [];
  const scroller = useRef<HTMLDivElement>(null);
  const anchor = useRef<Anchor>(start === undefined ? 'end' : { turn: start, offsetPx: 0 });
  const anchoredAtPx = useRef(0);

  const readAhead = (element: HTMLElement): void => {
    if (pages.isFetching || pages.error) return;
    const options = { cancelRefetch: false };
    const turnsBehind = range.lastTurn - (pages.data?.pages.at(-1)?.to ?? range.lastTurn);
    // A reader at the end skips to the new end after an import, and does not page through all of it.
    if (anchor.current === 'end' && turnsBehind > windowTurns) setSkips(skips + 1);
    else if (pages.hasPreviousPage && element.scrollTop < readAheadPx) void pages.fetchPreviousPage(options);
    else if (pages.hasNextPage && distanceToEnd(element) < readAheadPx) void pages.fetchNextPage(options);
  };

  // The scroll event comes a frame late, so a page that arrives first must not undo that frame's scrolling.
  const moveAnchor = (): void => {
    const element = scroller.current;
    if (!element || element.scrollTop === anchoredAtPx.current) return;
    anchoredAtPx.current = element.scrollTop;
    const top = topCardOf(element);
    if (!top) return;
    // A reader who follows the end stays there while more pages are still to come.
    const isAtEnd = (anchor.current === 'end' || !pages.hasNextPage) && distanceToEnd(element) < 2;
    anchor.current = isAtEnd ? 'end' : { turn: turnOf(top), offsetPx: top.offsetTop - element.scrollTop };
  };

  const follow = (element: HTMLElement): void => {
    moveAnchor();
    const top = topCardOf(element);
    if (top) onPosition?.(anchor.current === 'end' ? range.lastTurn : turnOf(top));
    readAhead(element);
  };

  useLayoutEffect(() => {
    if (!scroller.current) return;
    restore(scroller.current, anchor.current);
    anchoredAtPx.current = scroller.current.scrollTop;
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
      <BeforeUpdate measure={moveAnchor} />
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

function topCardOf(element: HTMLElement): HTMLElement | undefined {
  return cardsOf(element).find((card) => card.offsetTop + card.offsetHeight > element.scrollTop + 1);
}

function turnOf(card: HTMLElement): number {
  return Number(card.dataset.turn);
}

function distanceToEnd({ scrollHeight, scrollTop, clientHeight }: HTMLElement): number {
  return scrollHeight - scrollTop - clientHeight;
}
