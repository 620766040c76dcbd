import type { TurnRange } from '../ui/format.js';

export interface TreeNode extends TurnRange {
  readonly summaryId: string;
  readonly level: number;
}

/** Summaries of one level that do not overlap, in turn order. */
export interface Lane<Item> {
  readonly level: number;
  readonly items: Item[];
}

/** One summary, or a run of neighbours that are each too narrow to read. */
export interface Bar<Item> extends TurnRange {
  readonly items: Item[];
}

const minBarPx = 30;
const groupPx = 110;
const minViewTurns = 8;

export function turnsIn({ firstTurn, lastTurn }: TurnRange): number {
  return lastTurn - firstTurn + 1;
}

export function overlaps(one: TurnRange, other: TurnRange): boolean {
  return one.firstTurn <= other.lastTurn && other.firstTurn <= one.lastTurn;
}

/** The highest level first. A client's own summaries may overlap, and then their level takes several lanes. */
export function lanesOf<Item extends TreeNode>(items: readonly Item[]): Lane<Item>[] {
  const lanes: Lane<Item>[] = [];
  let ofLevel: Lane<Item>[] = [];
  for (const item of items.toSorted((a, b) => b.level - a.level || a.firstTurn - b.firstTurn)) {
    if (ofLevel[0]?.level !== item.level) ofLevel = [];
    const free = ofLevel.find((lane) => (lane.items.at(-1)?.lastTurn ?? 0) < item.firstTurn);
    if (free) free.items.push(item);
    else {
      const lane = { level: item.level, items: [item] };
      ofLevel.push(lane);
      lanes.push(lane);
    }
  }
  return lanes;
}

/** What one lane shows. The number of bars is bounded by the width, however many summaries there are. */
export function barsOf<Item extends TreeNode>(
  lane: Lane<Item>,
  view: TurnRange,
  widthPx: number,
): Bar<Item>[] {
  const pxOf = (range: TurnRange): number => (turnsIn(range) * widthPx) / turnsIn(view);
  const bars: { firstTurn: number; lastTurn: number; items: Item[] }[] = [];
  let group: (typeof bars)[number] | undefined;
  for (const item of lane.items) {
    if (!overlaps(item, view)) continue;
    const { firstTurn, lastTurn } = item;
    const isNarrow = pxOf(item) < minBarPx;
    if (isNarrow && group && pxOf({ firstTurn: group.firstTurn, lastTurn: firstTurn }) < groupPx) {
      group.items.push(item);
      group.lastTurn = lastTurn;
    } else {
      bars.push({ firstTurn, lastTurn, items: [item] });
      group = isNarrow ? bars.at(-1) : undefined;
    }
  }
  return bars;
}

/** A view that is `turns` wide around `middle`, moved where it would leave the axis. */
export function viewAround(middle: number, turns: number, axisTurns: number): TurnRange {
  const size = Math.min(axisTurns, Math.max(minViewTurns, Math.round(turns)));
  const firstTurn = Math.min(axisTurns - size + 1, Math.max(1, Math.round(middle - (size - 1) / 2)));
  return { firstTurn, lastTurn: firstTurn + size - 1 };
}

export function middleOf({ firstTurn, lastTurn }: TurnRange): number {
  return (firstTurn + lastTurn) / 2;
}

/** The same view where the range can be read in it, or else one around the range. */
export function viewShowing(
  range: TurnRange,
  view: TurnRange,
  axisTurns: number,
  widthPx: number,
): TurnRange {
  const isReadable = (turnsIn(range) * widthPx) / turnsIn(view) >= minBarPx;
  if (isReadable && overlaps(range, view)) return view;
  const turns = isReadable ? turnsIn(view) : (turnsIn(range) * widthPx) / groupPx;
  return viewAround(middleOf(range), turns, axisTurns);
}

/** Round turn numbers, about one for each 110 pixels. */
export function ticksOf(view: TurnRange, widthPx: number): number[] {
  const least = Math.max(1, (turnsIn(view) * groupPx) / Math.max(groupPx, widthPx));
  const power = 10 ** Math.floor(Math.log10(least));
  const step = ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power;
  const first = Math.ceil(view.firstTurn / step) * step;
  return Array.from(
    { length: Math.floor((view.lastTurn - first) / step) + 1 },
    (_, index) => first + index * step,
  );
}
