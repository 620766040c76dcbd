import type { Stream } from './event-log.js';

// The search indexes. They are made from text, so they are sealed, and `KeyVault.destroy` removes them too.
// Like snapshots they are not copied with a store, and `Projections.reset` drops them.

/** Segment n indexes the events after revision `n * eventsPerSegment`. */
export const eventsPerSegment = 512;

export interface SealedSegment {
  readonly number: number;
  /** The segment's own key. It is destroyed in the same commit as the key of any event in its range. */
  readonly key: Buffer;
  readonly sealed: Buffer;
}

/** The keyword index of each stream. A segment of another `format` counts as missing. */
export interface Segments {
  /** Those that are stored, from number `from` to `to`, in any order. */
  read(stream: Stream, range: { format: number; from: number; to: number }): Promise<SealedSegment[]>;
  firstMissing(stream: Stream, format: number): Promise<number>;
  /** Replaces the segment of that number. Changes nothing where one of the events `sources` has lost its key. */
  put(stream: Stream, segment: SealedSegment & { format: number; sources: readonly number[] }): Promise<void>;
}

/** The same for each stream's statements, of which memories are made. */
export type Statements = Omit<Segments, 'firstMissing'>;

/** Sealed under the key of the event at `revision`. */
export interface SealedVector {
  readonly revision: number;
  readonly sealed: Buffer;
}

/** The vectors of each stream, apart for each `model`. They are added in order, so the last marks the progress. */
export interface Vectors {
  /** The revision of the last one, or 0. */
  last(stream: Stream, model: number): Promise<number>;
  /** In order of revision. */
  read(stream: Stream, page: { model: number; after: number; limit: number }): Promise<SealedVector[]>;
  readEach(stream: Stream, model: number, revisions: readonly number[]): Promise<SealedVector[]>;
  /** Adds none unless `after` is the last, and stops at the first whose event has lost its key. */
  append(
    stream: Stream,
    batch: { model: number; after: number; vectors: readonly SealedVector[] },
  ): Promise<void>;
}
