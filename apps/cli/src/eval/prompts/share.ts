/** A figure with the counts behind it. */
export interface Share {
  readonly part: number;
  readonly whole: number;
  /** Absent where there was nothing to count. */
  readonly rate?: number;
}

export function shareOf(part: number, whole: number): Share {
  return { part, whole, rate: whole > 0 ? part / whole : undefined };
}

export function sumOf<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + amountOf(item), 0);
}

export function totalOf(shares: readonly Share[]): Share {
  return shareOf(
    sumOf(shares, ({ part }) => part),
    sumOf(shares, ({ whole }) => whole),
  );
}

/** Rounded down, so that a rate which misses a threshold never reads as meeting it. */
export function percent(part: number, whole: number): string {
  return `${(Math.floor((1000 * part) / whole) / 10).toFixed(1)}%`;
}

export function describeShare({ part, whole }: Share): string {
  return whole === 0 ? '' : `${percent(part, whole).padStart(6)} (${part} of ${whole})`;
}
