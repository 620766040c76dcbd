/** A lock for each key, within this process. The tasks of one key run one at a time, in the order they came. */
export class Locks<Key = number> {
  private readonly lastTasks = new Map<Key, Promise<void>>();

  run<Result>(key: Key, task: () => Promise<Result>): Promise<Result> {
    const result = (this.lastTasks.get(key) ?? Promise.resolve()).then(task);
    const release = (): void => {
      if (this.lastTasks.get(key) === ended) this.lastTasks.delete(key);
    };
    const ended = result.then(release, release);
    this.lastTasks.set(key, ended);
    return result;
  }
}
