const reconnectMs = 1_000;

/** A connection that reports the appends of other instances. */
export interface HintSource {
  /** Settles when the connection is lost. */
  readonly ended: Promise<unknown>;
  stop(): void;
}

/** The listeners of `EventLog.onAppend`. Each is called at most once for the appends of one event-loop tick. */
export class AppendHints {
  /** By stream id. Those under `undefined` listen to every stream. */
  private readonly listeners = new Map<number | undefined, Set<() => void>>();
  private readonly toWake = new Set<number | undefined>();
  private source: HintSource | undefined;
  private reconnecting: NodeJS.Timeout | undefined;

  /** `connect` is called once there is a listener, and again whenever its connection is lost. */
  constructor(private readonly connect?: () => HintSource) {}

  listen(listener: () => void, streamId?: number): () => void {
    const ofStream = this.listeners.get(streamId) ?? new Set();
    this.listeners.set(streamId, ofStream.add(listener));
    if (!this.source) this.reconnect();
    return () => {
      if (ofStream.delete(listener) && ofStream.size === 0) this.listeners.delete(streamId);
      if (this.listeners.size === 0) this.close();
    };
  }

  /** Without an id, any stream may have grown. */
  notify(streamId?: number): void {
    const wasIdle = this.toWake.size === 0;
    for (const id of streamId === undefined ? this.listeners.keys() : [streamId, undefined]) {
      if (this.listeners.has(id)) this.toWake.add(id);
    }
    if (wasIdle && this.toWake.size > 0) setImmediate(() => this.wake());
  }

  close(): void {
    this.listeners.clear();
    clearTimeout(this.reconnecting);
    this.source?.stop();
    this.source = undefined;
  }

  private wake(): void {
    const streamIds = [...this.toWake];
    this.toWake.clear();
    for (const id of streamIds) for (const listener of this.listeners.get(id) ?? []) listener();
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
