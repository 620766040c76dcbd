/**
 * One lock for each conversation, so that this instance's proxy makes one change to it at a time. No lock is held while
 * a model writes. A request that follows a disconnect does wait until the partial reply is stored.
 */
export class ConversationLocks {
  /** The last task in each conversation's queue. The entry is removed when the queue is empty. */
  private readonly lastTasks = new Map<string, Promise<unknown>>();

  async run<Result>(tenant: string, conversationId: string, task: () => Promise<Result>): Promise<Result> {
    const name = JSON.stringify([tenant, conversationId]);
    const result = this.lastTasks.get(name)?.then(task, task) ?? task();
    this.lastTasks.set(name, result);
    try {
      return await result;
    } finally {
      if (this.lastTasks.get(name) === result) this.lastTasks.delete(name);
    }
  }
}
