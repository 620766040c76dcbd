type Wake = () => void;

/** Without a bound, a steady flow of new connections would stop all long work. */
const mostSkipsInRow = 32;

const waitingForTickEnd: Wake[] = [];
const waitingSteps: Wake[] = [];
let isScheduled = false;
let wantsSkip = false;
let skipsInRow = 0;

function nextStep(): Wake | undefined {
  skipsInRow = wantsSkip && skipsInRow < mostSkipsInRow ? skipsInRow + 1 : 0;
  wantsSkip = false;
  return skipsInRow > 0 ? undefined : waitingSteps.shift();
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
  setImmediate(() => step?.());
}

/**
 * Long work calls this between its steps. One step goes ahead in each tick of the event loop, so a short request
 * waits as little beside eight long jobs as beside one.
 */
export function giveWay(): Promise<void> {
  schedule();
  return new Promise((wake) => waitingSteps.push(wake));
}

/** Gives this tick no step of long work, for short work that can go on only in the next tick. */
export function skipStep(): void {
  wantsSkip = true;
}

/** Resolves once the requests of this event-loop tick have been read, and before its step of long work. */
export function endOfTick(): Promise<void> {
  schedule();
  return new Promise((wake) => waitingForTickEnd.push(wake));
}
