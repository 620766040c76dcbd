type Wake = () => void;

const finishing: Wake[] = [];
const waiting: Wake[] = [];
let isScheduled = false;

/** Node settles all promises between two immediates, so short work is answered before the step begins. */
function schedule(): void {
  if (isScheduled) return;
  isScheduled = true;
  let step: Wake | undefined;
  setImmediate(() => {
    isScheduled = false;
    step = waiting.shift();
    for (const wake of finishing.splice(0)) wake();
    if (waiting.length > 0) schedule();
  });
  setImmediate(() => step?.());
}

/**
 * Long work calls this between its steps. One step goes ahead in each turn of the event loop, so a short request
 * waits as little beside eight long jobs as beside one.
 */
export function giveWay(): Promise<void> {
  schedule();
  return new Promise((wake) => waiting.push(wake));
}

/** Runs a generator to its end, and gives way at each `yield`. */
export async function runSteps<Result>(steps: Generator<void, Result>): Promise<Result> {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
    await giveWay();
  }
}

/** Resolves once this turn's requests have been read, and ahead of its step of long work. */
export function endOfTurn(): Promise<void> {
  schedule();
  return new Promise((wake) => finishing.push(wake));
}
