import { giveWay } from '#pacing';

/** Long work as a generator that yields where it may pause, so that it can run synchronously or in slices. */
export type Steps<Result> = Generator<void, Result>;

const sliceMs = 2;

export function runAtOnce<Result>(steps: Steps<Result>): Result {
  let step = steps.next();
  while (!step.done) step = steps.next();
  return step.value;
}

/** Yields to the event loop every few milliseconds, so that a huge text delays no request. */
export async function runInSlices<Result>(steps: Steps<Result>, signal: AbortSignal): Promise<Result> {
  signal.throwIfAborted();
  let pauseAt = performance.now() + sliceMs;
  let step = steps.next();
  while (!step.done) {
    if (performance.now() > pauseAt) {
      await giveWay();
      signal.throwIfAborted();
      pauseAt = performance.now() + sliceMs;
    }
    step = steps.next();
  }
  return step.value;
}
