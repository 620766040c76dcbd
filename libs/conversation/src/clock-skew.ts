/** How far apart the clocks of two instances may be before one of them counts as wrong. */
export const maxClockSkewMs = 2000;

/** Whether a recorded time is ahead of this clock by more than the allowed skew, so that one of the clocks is wrong. */
export function isInFuture(time: number, now: number): boolean {
  return time > now + maxClockSkewMs;
}
