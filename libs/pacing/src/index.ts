type Wake = () => void;

const waitingForTickEnd: Wake[] = [];
const waitingSteps: Wake[] = [];
let isScheduled = false;

/** Node settles all promises between two immediates, so short work is answered before the step begins. */
function schedule(): void {
  if (isScheduled) return;
  isScheduled = true;
  let step: Wake | undefined;
  setImmediate(() => {
    isScheduled = false;
    step = waitingSteps.shift();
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

/** Resolves once the requests of this event-loop tick have been read, and before its step of long work. */
export function endOfTick(): Promise<void> {
  schedule();
  return new Promise((wake) => waitingForTickEnd.push(wake));
}
