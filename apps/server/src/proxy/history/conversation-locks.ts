/**
 * The proxy's changes to one conversation take turns. A lock is never held while a model writes, but a request
 * that follows a disconnect does wait until the half reply is stored.
 */
export class ConversationLocks {
  private readonly last = new Map<string, Promise<unknown>>();

  async run<Result>(tenant: string, conversationId: string, task: () => Promise<Result>): Promise<Result> {
    const name = JSON.stringify([tenant, conversationId]);
    const result = this.last.get(name)?.then(task, task) ?? task();
    this.last.set(name, result);
    try {
      return await result;
    } finally {
      if (this.last.get(name) === result) this.last.delete(name);
    }
  }
}
