/** A stream as the directory knows it. `name` is random; `id` is its number in the SQL database. */
export interface Stream {
  readonly id: number;
  readonly name: string;
}

/** An event as bytes. The log keeps `header` and `sealed` as they are given. */
export interface StoredEvent {
  /** Counts from 1. An empty stream is at revision 0. */
  readonly revision: number;
  readonly type: string;
  /** The event's structure, in clear. */
  readonly header: Buffer;
  /** The event's text, encrypted under a key of its own. */
  readonly sealed?: Buffer;
  /** The hash of the fields above and of the previous event's hash. */
  readonly hash: Buffer;
}

export interface NewEvent extends StoredEvent {
  /** Opens `sealed`. It goes to the key vault, and commits no later than the event. */
  readonly key?: Buffer;
}

export interface ReadRange {
  readonly from: number;
  /** Inclusive. */
  readonly to?: number;
  readonly limit?: number;
  /** False lets the store leave out `sealed`, for a reader that only folds state. */
  readonly sealed?: boolean;
  /** Ends the read with the event that brings its `sealed` bytes to this many. */
  readonly maxBytes?: number;
}

/** The `maxBytes` of a paged read. A page is over it by at most one event. */
export const pageBytes = 1024 * 1024;

export function sealedBytesOf(events: readonly StoredEvent[]): number {
  return events.reduce((bytes, { sealed }) => bytes + (sealed?.length ?? 0), 0);
}

/** A place in the order of all streams. Only the store that gave it can read it. */
export type Position = string;

export interface FollowedEvents {
  /** In stream order within each stream, and without `sealed`. */
  readonly events: readonly { readonly stream: Stream; readonly event: StoredEvent }[];
  readonly position: Position | undefined;
  /**
   * True when `position` has reached `through`, or every append that was acknowledged before the call. It can be
   * false with no events, while PostgreSQL has an older transaction running: pause briefly, then ask again.
   */
  readonly caughtUp: boolean;
}

/** The stream is not at the expected revision. Nothing was written. */
export class StreamConflict extends Error {
  override readonly name = 'StreamConflict';
}

/**
 * Every method of a store rejects with `store_unavailable` while its database cannot serve, and works again
 * by itself afterwards. An append that fails that way may still have committed.
 */
export interface EventLog {
  /** Atomic, and durable when it resolves. The events are numbered from `expectedRevision + 1`. */
  append(stream: Stream, expectedRevision: number, events: readonly NewEvent[]): Promise<void>;
  /** Sees every acknowledged append. It returns each append whole, unless the range cuts it short. */
  read(stream: Stream, range: ReadRange): Promise<StoredEvent[]>;
  /** The events at the given ascending revisions, with their `sealed` bytes. `maxBytes` is as in a range. */
  readEach(stream: Stream, revisions: readonly number[], maxBytes?: number): Promise<StoredEvent[]>;
  /** The newest event, without `sealed`. */
  readLast(stream: Stream): Promise<StoredEvent | undefined>;
  /** The revision of each conversation's stream of events, in their order. It sees every acknowledged append. */
  lastRevisions(conversations: readonly { readonly events: Stream }[]): Promise<number[]>;
  /** A position at or past every append that was acknowledged before the call. Undefined for an empty log. */
  end(): Promise<Position | undefined>;
  /**
   * The next events of all streams after `position`. Never skips one, and never waits for new ones. A busy log
   * keeps growing, so a follower who needs only the past gives an earlier `end()` as `through`.
   */
  follow(position: Position | undefined, limit: number, through?: Position): Promise<FollowedEvents>;
  /** A hint that any instance has appended to `stream`, or else to any stream. It may be lost: followers poll too. */
  onAppend(listener: () => void, stream?: Stream): () => void;
}
