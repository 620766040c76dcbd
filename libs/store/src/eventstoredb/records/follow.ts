import type { Position as LogPosition } from '@eventstore/db-client';
import type { FollowedEvents, Position } from '../../ports/event-log.js';
import { placeOf } from './records.js';
import type { RecordAccess } from './stream-reader.js';
import type { CatchUp } from './subscriptions.js';

/** A page can end inside a staged append, so a position also counts the events taken from the next record. */
export interface Cursor {
  readonly after: LogPosition | undefined;
  readonly taken: number;
}

export function cursorOf(position: Position | undefined): Cursor {
  const [taken = '0', commit, prepare] = position?.split('/') ?? [];
  return {
    taken: Number(taken),
    after: commit && prepare ? { commit: BigInt(commit), prepare: BigInt(prepare) } : undefined,
  };
}

export function positionOf({ after, taken }: Cursor): Position | undefined {
  if (after) return `${taken}/${after.commit}/${after.prepare}`;
  return taken > 0 ? String(taken) : undefined;
}

/** Whether a follower at `position` has been given every record up to `through`. */
export function hasReached(position: Position | undefined, through: Position): boolean {
  const [{ after }, { after: goal }] = [cursorOf(position), cursorOf(through)];
  return after !== undefined && goal !== undefined && after.commit >= goal.commit;
}

/** The first `limit` events of the records that were found after `start`. */
export async function pageOf(
  { names, staging }: RecordAccess,
  found: CatchUp,
  start: Cursor,
  limit: number,
): Promise<FollowedEvents> {
  let cursor = start;
  const events: FollowedEvents['events'][number][] = [];

  for (const { record, position: after } of found.records) {
    const { first, last } = placeOf(record);
    const from = first + cursor.taken;
    const to = Math.min(last, from + limit - events.length - 1);
    const includes = (revision: number): boolean => revision >= from && revision <= to;
    const stream = names.streamOf(record.streamId);
    for (const event of await staging.eventsOf([record], { includes, withSealed: false })) {
      events.push({ stream, event });
    }
    if (to < last)
      return { events, position: positionOf({ ...cursor, taken: to - first + 1 }), caughtUp: false };
    cursor = { after, taken: 0 };
  }
  const after = found.scannedTo ?? cursor.after;
  return { events, position: positionOf({ ...cursor, after }), caughtUp: found.caughtUp };
}
