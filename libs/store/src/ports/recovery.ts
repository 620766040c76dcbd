import type { Stream } from './event-log.js';
import type { ConversationStreams } from './state.js';

/** The two halves of a store whose log is apart from its database. */
export type Side = 'log' | 'database';

export interface RecoveringConversation {
  readonly streams: ConversationStreams;
  /** The time of its newest projected event, if it is in the catalog. */
  readonly updatedAt: number | undefined;
  /** Whether the log lacks an event that the database refers to. It refers to few, so false proves nothing. */
  readonly isKnownLost: boolean;
}

/** What it takes to serve again after one half of a store was restored without the other. */
export interface Recovery {
  /** The half that has gone back in time. Undefined where the two agree. */
  readonly behind: Side | undefined;
  /** Every conversation of the directory, deleted ones included. */
  conversations(): AsyncIterable<RecoveringConversation>;
  /** The revisions after `revision` that have a live key. */
  keysAfter(stream: Stream, revision: number): Promise<number[]>;
  /** The conversations that the log has and the database has lost. Nothing can read them. */
  unknownStreams(): Promise<Stream[]>;
  /** From now until `finish`, also after a crash, the store opens for nothing but a recovery. */
  begin(): Promise<void>;
  /** Accepts the log and the database as they now are. Instances that are running must restart. */
  finish(): Promise<void>;
}
