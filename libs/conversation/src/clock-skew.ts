/** How far apart the clocks of two instances may be before one of them counts as wrong. */
export const maxClockSkewMs = 2000;

/** Whether a time that is supposed to have passed has not. Then this clock is wrong, or the one that gave it was. */
export function isInFuture(time: number, now: number): boolean {
  return time > now + maxClockSkewMs;
}
