const dayMs = 24 * 60 * 60 * 1000;

/** The number of the UTC day, from 1970. */
export function dayOf(time: number): number {
  return Math.floor(time / dayMs);
}

/** As in `2026-03-01`. */
export function dateOf(day: number): string {
  return new Date(day * dayMs).toISOString().replace(/T.*/, '');
}
