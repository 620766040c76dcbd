type Wake = () => void;

const waitingForTickEnd: Wake[] = [];
const waitingSteps: Wake[] = [];
let isScheduled = false;
let wantsSkip = false;
let maySkipUntil = 0;

function nextStep(): Wake | undefined {
  const skips = wantsSkip && performance.now() < maySkipUntil;
  wantsSkip = false;
  return skips ? undefined : waitingSteps.shift();
}

/** Node settles all promises between two immediates, so short work is answered before the step begins. */
function schedule(): void {
  if (isScheduled) return;
  isScheduled = true;
  let step: Wake | undefined;
  setImmediate(() => {
    isScheduled = false;
    step = nextStep();
    for (const wake of waitingForTickEnd.splice(0)) wake();
    if (waitingSteps.length > 0) schedule();
  });
  let startedAt = 0;
  setImmediate(() => {
    startedAt = performance.now();
    step?.();
  });
  setImmediate(() => {
    const now = performance.now();
    if (step) maySkipUntil = now + (now - startedAt);
  });
}

/**
 * Long work calls this between its steps. One step goes ahead in each tick of the event loop, so a short request
 * waits as little beside eight long jobs as beside one.
 */
export function giveWay(): Promise<void> {
  schedule();
  return new Promise((wake) => waitingSteps.push(wake));
}

/**
 * Gives this tick no step, for short work that can go on only in the next tick. Steps are put off for no longer than
 * the last one took, so they keep their share of the event loop however often this is called.
 */
export function skipStep(): void {
  wantsSkip = true;
}

/** Resolves once the requests of this event-loop tick have been read, and before its step of long work. */
export function endOfTick(): Promise<void> {
  schedule();
  return new Promise((wake) => waitingForTickEnd.push(wake));
}
