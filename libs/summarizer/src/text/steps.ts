import { giveWay } from '#pacing';

/** Long work that yields wherever it may be paused, so that one body serves callers that wait and callers that cannot. */
export type Steps<Result> = Generator<void, Result>;

const sliceMs = 2;

export function runAtOnce<Result>(steps: Steps<Result>): Result {
  let step = steps.next();
  while (!step.done) step = steps.next();
  return step.value;
}

/** Lets the event loop turn every few milliseconds, so that a huge turn delays no request. */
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
