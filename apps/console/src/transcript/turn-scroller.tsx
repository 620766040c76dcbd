import './transcript.css';
import { type ReactNode, useEffectEvent, useId, useLayoutEffect, useRef, useState } from 'react';
import { BeforeUpdate } from '../ui/before-update.js';
import type { TurnRange } from '../ui/format.js';
import type { Mark } from '../ui/marks.js';
import { Failure, Loading } from '../ui/states.js';
import { type Anchor, anchorInSight, distanceToEnd, restore } from './anchor.js';
import { type TurnActions, TurnCard } from './turn-card.js';
import type { ReaderPlace } from './use-reader-place.js';
import { useTurnWindow, windowTurns } from './use-turn-window.js';

interface TurnScrollerProps {
  readonly label: string;
  readonly range: TurnRange;
  /** The turn to open at. Default: the end. To move it, mount the scroller anew. */
  readonly start?: number;
  /** Where the reader had scrolled to comes before `start`. */
  readonly place?: ReaderPlace;
  readonly highlighted?: number;
  readonly mark?: Mark;
  /** The message of the highlighted turn that a search found. */
  readonly hitId?: string;
  readonly actions?: TurnActions;
  readonly onPosition?: (turn: number) => void;
}

const readAheadPx = 1500;

export function TurnScroller(props: TurnScrollerProps): ReactNode {
  const { label, range, start, place, highlighted, mark, hitId, actions, onPosition } = props;
  const [opening] = useState<Anchor>(
    () => place?.recall() ?? (start === undefined ? 'end' : { turn: start }),
  );
  const [skips, setSkips] = useState(0);
  const pages = useTurnWindow(
    range,
    skips === 0 && opening !== 'end' ? opening.turn : undefined,
    `${useId()} ${skips}`,
  );
  const turns = pages.data?.pages.flatMap((page) => page.turns) ?? [];
  const scroller = useRef<HTMLDivElement>(null);
  const anchor = useRef(opening);
  const anchoredAt = useRef({ topPx: 0, heightPx: 0 });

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
    const { topPx, heightPx } = anchoredAt.current;
    // A scroller that changes its height may scroll too, and that is not the reader's doing.
    if (!element || element.scrollTop === topPx || element.clientHeight !== heightPx) return;
    anchoredAt.current = { topPx: element.scrollTop, heightPx };
    const top = anchorInSight(element);
    if (!top) return;
    // A reader who follows the end stays there while more pages are still to come.
    const isAtEnd = (anchor.current === 'end' || !pages.hasNextPage) && distanceToEnd(element) < 2;
    anchor.current = isAtEnd ? 'end' : top;
    place?.remember(anchor.current);
  };

  const follow = (element: HTMLElement): void => {
    moveAnchor();
    const top = anchorInSight(element);
    if (top) onPosition?.(anchor.current === 'end' ? range.lastTurn : top.turn);
    readAhead(element);
  };

  const returnToAnchor = useEffectEvent(() => {
    const element = scroller.current;
    if (!element) return;
    restore(element, anchor.current, hitId);
    place?.remember(anchor.current);
    anchoredAt.current = { topPx: element.scrollTop, heightPx: element.clientHeight };
  });
  useLayoutEffect(() => returnToAnchor(), [pages.data, mark, hitId]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => {
      if (scroller.current?.clientHeight !== anchoredAt.current.heightPx) returnToAnchor();
    });
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);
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
          hitId={turn.turn === highlighted ? hitId : undefined}
          actions={actions}
        />
      ))}
      {pages.isSuccess && !pages.isFetching && turns.length === 0 && (
        <p className="loading">These turns were retracted.</p>
      )}
    </div>
  );
}
