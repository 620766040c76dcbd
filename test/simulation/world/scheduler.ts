import { setImmediate as nextTurn } from 'node:timers/promises';

interface Task {
  readonly at: number;
  readonly run: () => unknown;
}

/** A run that needs more has hung. */
const maxSteps = 400_000;

/**
 * Simulated time. One task runs at a time, and all that it sets off comes to rest before the next, so the order
 * of everything follows from the times that tasks are given.
 */
export class Scheduler {
  now = Date.UTC(2030, 0, 1);
  /** Counts tasks. Unlike a time, it orders any two things that happen. */
  step = 0;
  /** The next is last. */
  private readonly tasks: Task[] = [];
  private failure?: { error: unknown };

  after(ms: number, run: () => unknown) {
    const at = this.now + ms;
    this.tasks.splice(this.tasks.findLastIndex((task) => task.at > at) + 1, 0, { at, run });
  }

  sleep(ms: number) {
    return new Promise<void>((resolve) => this.after(ms, resolve));
  }

  /** As if every process had stood still for so long. */
  skip(ms: number) {
    this.now += ms;
  }

  /** Ends the run, from wherever a broken promise is noticed. */
  readonly fail = (error: unknown) => {
    this.failure ??= { error };
  };

  async run(main: () => Promise<void>) {
    let isDone = false;
    this.after(0, () => void main().then(() => (isDone = true), this.fail));
    while (!isDone && !this.failure) {
      const task = this.tasks.pop();
      if (!task || ++this.step > maxSteps) throw new Error('A call was never answered.');
      this.now = Math.max(this.now, task.at);
      await task.run();
      // Long work gives up its turn in the event loop now and then, and is not at rest until it asks for no more.
      do await nextTurn();
      while (process.getActiveResourcesInfo().includes('Immediate'));
    }
    if (this.failure) throw this.failure.error;
  }
}
