import { StreamConflict, type ReadRange, type StoredEvent, type Stream } from './event-log.js';

/** A gap or a repeat would stay in the log for good, so no adapter writes before this has passed. */
export function checkNumbering(expectedRevision: number, events: readonly StoredEvent[]): void {
  if (!events.every((event, index) => event.revision === expectedRevision + 1 + index)) {
    throw new RangeError(`The events of an append must be numbered from ${expectedRevision + 1}.`);
  }
}

export function conflict(stream: Stream, expectedRevision: number): StreamConflict {
  return new StreamConflict(`Stream ${stream.name} is not at revision ${expectedRevision}.`);
}

/** Revisions have no gaps, so a limit is just another upper bound. */
export function boundsOf(range: ReadRange): { from: number; to: number } {
  const from = Math.max(range.from, 1);
  const to = Math.min(range.to ?? Infinity, from + (range.limit ?? Infinity) - 1, Number.MAX_SAFE_INTEGER);
  return { from, to };
}
