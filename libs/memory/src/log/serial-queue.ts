/** Runs tasks one at a time, in the order in which they came. */
export class SerialQueue {
  private last: Promise<unknown> = Promise.resolve();

  run<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.last.then(task);
    this.last = result.then(ignore, ignore);
    return result;
  }
}

function ignore(): void {}
