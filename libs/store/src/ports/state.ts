import type { Stream } from './event-log.js';

/** A key belongs to one event, and is addressed as that event is. */
export interface KeyVault {
  /**
   * The live keys by revision. Where the log is apart from the vault, a writer that lost a race can leave a
   * second key at a revision, so a reader tries each.
   */
  read(stream: Stream, revisions: readonly number[]): Promise<Map<number, Buffer[]>>;
  /**
   * Idempotent. The events' vectors go too, and the segments over them with their keys. When it resolves, no
   * copy of the keys is left in a SQLite file or its WAL.
   *
   * An open reader of that file, such as a backup, keeps copies there. With `wait: false` the call does not wait
   * for it, and the store removes them by itself once the reader is gone, also after a crash.
   */
  destroy(stream: Stream, revisions: readonly number[] | 'all', options?: { wait: boolean }): Promise<void>;
  /** Resolves once no copy is left of the keys that were destroyed without waiting, by any instance. */
  purged(): Promise<void>;
}

/** The two streams of one conversation. */
export interface ConversationStreams {
  readonly tenant: string;
  readonly events: Stream;
  readonly receipts: Stream;
}

/** What an id names. A user's log of memories and a sweep have streams like a conversation's, and ids of their own. */
export type StreamOwner = 'conversation' | 'user' | 'sweep';

/** Maps callers' ids to streams. It holds a keyed digest of each id, never the id. */
export interface Directory {
  find(tenant: string, id: string, owner?: StreamOwner): Promise<ConversationStreams | undefined>;
  /** Finds the streams or makes them. Racing callers get the same ones. */
  open(tenant: string, id: string, owner?: StreamOwner): Promise<ConversationStreams>;
  /** By the id of either stream, also after `unlink`. */
  ofStream(streamId: number): Promise<ConversationStreams | undefined>;
  /** By the name of the stream of events, also after `unlink`. */
  named(tenant: string, streamName: string): Promise<ConversationStreams | undefined>;
  /** Removes the mapping, so that the caller's id is free for new streams. Idempotent. */
  unlink(streams: ConversationStreams): Promise<void>;
  /** False after `unlink`. */
  isLinked(streams: ConversationStreams): Promise<boolean>;
  /** The digest under which this store indexes a caller's id, such as a `userId`. */
  digest(tenant: string, id: string): Buffer;
}

export interface Snapshot {
  readonly revision: number;
  readonly pages: ReadonlyMap<string, Buffer>;
}

export interface Snapshots {
  /** All pages, as of one revision. */
  load(stream: Stream): Promise<Snapshot | undefined>;
  /** The revision of the stored snapshot, or 0. */
  revision(stream: Stream): Promise<number>;
  /**
   * Moves the snapshot from `baseRevision` to `revision` by replacing the given pages.
   * A `baseRevision` of 0 replaces whatever is stored. With any other, it answers false and changes nothing
   * unless the stored snapshot is at that revision.
   */
  save(
    stream: Stream,
    change: { baseRevision: number; revision: number; pages: ReadonlyMap<string, Buffer> },
  ): Promise<boolean>;
  drop(stream: Stream): Promise<void>;
}

/**
 * Background work waits in two queues, each with its own leases. `upkeep`, such as expiry, never calls a model.
 * `model` work, which is summaries and search indexes, may take as long as a model does.
 */
export const lanes = ['upkeep', 'model'] as const;
export type Lane = (typeof lanes)[number];

export interface Lease {
  readonly lane: Lane;
  readonly streams: ConversationStreams;
  readonly owner: string;
  /** Counts the times that work was made due, to tell whether more came in during the lease. */
  readonly version: number;
  /** A note that the previous holder passed to `release`. */
  readonly memo?: string;
}

export interface LeaseTerms {
  readonly lane: Lane;
  readonly owner: string;
  readonly now: number;
  readonly leaseMs: number;
}

/**
 * The conversations that may have background work. In each lane, one worker at a time holds each. A due time is
 * stored with the time at which it was decided, so that one from a wrong clock can be found later.
 */
export interface DueWork {
  /** The tenants with a conversation that is due and not leased. The length of a backlog does not change its cost. */
  tenantsDue(lane: Lane, now: number): Promise<string[]>;
  /** Up to `limit` of a tenant's conversations that are due and not leased, the longest due first. */
  lease(request: LeaseTerms & { tenant: string; limit: number }): Promise<Lease[]>;
  /** Leases this conversation ahead of the queue, due or not. Undefined if another worker holds it. */
  claim(streams: ConversationStreams, terms: LeaseTerms): Promise<Lease | undefined>;
  /** False if the lease has gone to another worker. */
  renew(lease: Lease, until: number): Promise<boolean>;
  /** Ends the lease. Work is next due at `dueAt`, or never, unless more was made due in the meantime. */
  release(lease: Lease, next: { dueAt?: number; decidedAt: number; memo?: string }): Promise<void>;
  /** Makes a conversation due at `dueAt`, unless it is due sooner. */
  schedule(
    lane: Lane,
    streams: ConversationStreams,
    time: { dueAt: number; decidedAt: number },
  ): Promise<void>;
  /** Makes upkeep due in every catalogued conversation of a tenant, as when its defaults change. */
  wakeTenant(tenant: string): Promise<void>;
  /** Makes due at `now`, in each lane, up to `limit` conversations whose due time was decided after `time`. */
  wakeDecidedAfter(time: number, request: { now: number; limit: number }): Promise<void>;
  /** The leases that last beyond `time`. */
  leasesBeyond(time: number): Promise<{ lease: Lease; until: number }[]>;
  /** How many conversations are due, in either lane. */
  backlog(now: number): Promise<number>;
}

/** Small durable JSON documents that belong to no conversation, such as a tenant's defaults. */
export interface Records {
  get(kind: string, id: string): Promise<unknown>;
  put(kind: string, id: string, value: unknown): Promise<void>;
  /** In order of id. */
  list(kind: string): Promise<{ id: string; value: unknown }[]>;
  /** False if there was none. */
  remove(kind: string, id: string): Promise<boolean>;
}
