const reconnectMs = 1_000;

/** A connection on which the appends of other instances are heard. */
export interface HintSource {
  /** Settles when the connection is lost. */
  readonly ended: Promise<unknown>;
  stop(): void;
}

/** The listeners of `EventLog.onAppend`. They hear of all appends of one event-loop turn once. */
export class AppendHints {
  private readonly listeners = new Set<() => void>();
  private isPending = false;
  private source: HintSource | undefined;
  private reconnecting: NodeJS.Timeout | undefined;

  /** `connect` is called once there is a listener, and again whenever its connection is lost. */
  constructor(private readonly connect?: () => HintSource) {}

  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    if (!this.source) this.reconnect();
    return () => {
      this.listeners.delete(listener);
      if (this.listeners.size === 0) this.close();
    };
  }

  give(): void {
    if (this.isPending || this.listeners.size === 0) return;
    this.isPending = true;
    setImmediate(() => {
      this.isPending = false;
      for (const listener of this.listeners) listener();
    });
  }

  close(): void {
    this.listeners.clear();
    clearTimeout(this.reconnecting);
    this.source?.stop();
    this.source = undefined;
  }

  private reconnect(): void {
    this.source?.stop();
    const source = (this.source = this.connect?.());
    const again = (): void => {
      if (this.source === source) this.reconnecting = setTimeout(() => this.reconnect(), reconnectMs).unref();
    };
    source?.ended.then(again, again);
  }
}
