/** The listeners of `EventLog.onAppend`. They hear of all appends of one event-loop turn once. */
export class AppendHints {
  private readonly listeners = new Set<() => void>();
  private isPending = false;

  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  give(): void {
    if (this.isPending || this.listeners.size === 0) return;
    this.isPending = true;
    setImmediate(() => {
      this.isPending = false;
      for (const listener of this.listeners) listener();
    });
  }
}
