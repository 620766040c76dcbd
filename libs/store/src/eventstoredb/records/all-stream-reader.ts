import type { Position as LogPosition, RecordedEvent } from '@eventstore/db-client';
import { readAll } from '../client/calls.js';
import type { Connection } from '../client/connection.js';
import { isInvalidPosition, isUnknownError } from '../client/failures.js';
import { catchUp, type CatchUp } from './subscriptions.js';

/** A plain read fetches other applications' events whole, so for more than this a subscription costs less. */
const plainReadBytes = 256 * 1024;
const plainReadRecords = 4_096;
/** Only a subscription moves a follower's position, and a restart scans again from there. */
const unsavedBytes = 16 * 1024 * 1024;

/** A follower's position is not one of this log. */
export class UnknownPosition extends Error {
  override readonly name = 'UnknownPosition';
}

/** A stretch of the log that holds none of the store's records. Positions are byte offsets. */
interface Gap {
  /** Exclusive. */
  readonly after: bigint;
  /** A record at this place, if there is one yet, may be the store's. */
  readonly until: LogPosition;
  /** Where the subscription that found the gap ended. */
  readonly subscribedTo: bigint;
  /** The end of the log when the gap was last confirmed. */
  readonly end: bigint;
}

export function offsetOf(position: LogPosition | undefined): bigint {
  return position?.commit ?? -1n;
}

/**
 * Finds the store's records after a position in `$all`. The server sets up and logs each subscription, so
 * plain reads answer a follower for whom nothing is new.
 */
export class AllStreamReader {
  private gap: Gap | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly prefix: string,
  ) {}

  /** `newest` is the server's last record, read during this call of the follower. */
  async after(
    from: LogPosition | undefined,
    eventLimit: number,
    newest: RecordedEvent | undefined,
  ): Promise<CatchUp> {
    const end = offsetOf(newest?.position);
    if (offsetOf(from) > end) throw new UnknownPosition();
    try {
      if (newest && (await this.isNothingNew(offsetOf(from), newest)))
        return { records: [], scannedTo: undefined, stoppedAt: undefined, caughtUp: true };
      const found = await catchUp(this.connection, this.prefix, from, eventLimit);
      const after = offsetOf(found.records.at(-1)?.position ?? from);
      const until = found.stoppedAt;
      if (found.caughtUp && until) this.gap = { after, until, subscribedTo: until.commit, end };
      return found;
    } catch (error) {
      this.forget();
      if (isInvalidPosition(error)) throw new UnknownPosition();
      if (!from || !isUnknownError(error)) throw error;
      // If the server can subscribe from elsewhere, the fault is the position's.
      await catchUp(this.connection, this.prefix, newest?.position, 0);
      throw new UnknownPosition();
    }
  }

  /** Call it when the server may have been restored, which would make the known gap wrong. */
  forget(): void {
    this.gap = undefined;
  }

  private async isNothingNew(from: bigint, newest: RecordedEvent): Promise<boolean> {
    const { gap } = this;
    const end = offsetOf(newest.position);
    if (!gap || from < gap.after || end < gap.end) return false;
    if (this.isOwn(newest) && end > from) return false;
    if (end <= gap.until.commit) return true;
    if (end - gap.until.commit > plainReadBytes || end - gap.subscribedTo > unsavedBytes) return false;

    const records = await readAll(this.connection, { fromPosition: gap.until, maxCount: plainReadRecords });
    const lastOwn = offsetOf(records.findLast((record) => this.isOwn(record))?.position);
    const until = records.at(-1)?.position;
    if (!until || until.commit < end || lastOwn > from) return false;
    if (this.gap === gap) this.gap = { ...gap, after: lastOwn > gap.after ? lastOwn : gap.after, until, end };
    return true;
  }

  private isOwn(record: RecordedEvent): boolean {
    return record.streamId.startsWith(this.prefix);
  }
}
