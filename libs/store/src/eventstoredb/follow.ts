import type { Position as LogPosition } from '@eventstore/db-client';
import type { FollowedEvents, Position } from '../event-log.js';
import { readEnd } from './calls.js';
import type { Connection } from './connection.js';
import { placeOf } from './records.js';
import type { Staging } from './staging.js';
import type { StreamNames } from './stream-names.js';
import { catchUp } from './subscriptions.js';

/** A page can end inside a staged append, so a position also counts the events taken from the next record. */
interface Cursor {
  readonly after: LogPosition | undefined;
  readonly taken: number;
}

function cursorOf(position: Position | undefined): Cursor {
  const [taken = '0', commit, prepare] = position?.split('/') ?? [];
  return {
    taken: Number(taken),
    after: commit && prepare ? { commit: BigInt(commit), prepare: BigInt(prepare) } : undefined,
  };
}

function positionOf({ after, taken }: Cursor): Position | undefined {
  if (after) return `${taken}/${after.commit}/${after.prepare}`;
  return taken > 0 ? String(taken) : undefined;
}

export async function endOf(connection: Connection): Promise<Position | undefined> {
  return positionOf({ after: await readEnd(connection), taken: 0 });
}

/** Whether a follower at `position` has been given every record up to `through`. */
export function hasReached(position: Position | undefined, through: Position): boolean {
  const [{ after }, { after: goal }] = [cursorOf(position), cursorOf(through)];
  return after !== undefined && goal !== undefined && after.commit >= goal.commit;
}

export async function followRecords(
  { connection, names, staging }: { connection: Connection; names: StreamNames; staging: Staging },
  position: Position | undefined,
  limit: number,
): Promise<FollowedEvents> {
  let cursor = cursorOf(position);
  const found = await catchUp(connection, names.logPrefix, cursor.after, limit + cursor.taken);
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
