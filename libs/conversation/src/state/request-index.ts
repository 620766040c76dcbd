import type { Envelope, RequestMark } from '../events.js';
import { PagedTable } from '../paging/paged-table.js';

const idempotencyWindowMs = 24 * 60 * 60 * 1000;
/** The requests of the last so many events stay at any age, because a clock that jumps ahead makes all look old. */
const revisionsAlwaysKept = 1024;

export interface PastRequest extends RequestMark {
  /** The revision of its last event. */
  readonly revision: number;
  readonly recordedAt: number;
}

/** A key's digest is random already, so its start will do as a number. */
function numberOf(keyDigest: string): number {
  return Buffer.concat([Buffer.from(keyDigest, 'base64url')], 4).readUInt32BE();
}

/** The commands of the last 24 hours that came with an idempotency key. */
export class RequestIndex {
  readonly table = new PagedTable<PastRequest>(512, { digestsOf: ({ keyDigest }) => [numberOf(keyDigest)] });

  find(keyDigest: string, now: number): PastRequest | undefined {
    for (const request of this.table.candidatesFor(numberOf(keyDigest))) {
      if (request.keyDigest === keyDigest) return isFresh(request, now) ? request : undefined;
    }
    return undefined;
  }

  add(mark: RequestMark, { revision, recordedAt }: Envelope): void {
    const request = { ...mark, revision, recordedAt };
    this.table.set(revision, request, revision);
    // Only whole pages are dropped, so pruning every 256 events frees as much as pruning at each one.
    if (revision % 256 < mark.eventCount) this.forgetStale(recordedAt, revision);
  }

  private forgetStale(now: number, revision: number): void {
    for (const request of this.table.ascending()) {
      const stays = isFresh(request, now) || request.revision > revision - revisionsAlwaysKept;
      if (stays) return this.table.dropBefore(request.revision, revision);
    }
  }
}

function isFresh(request: PastRequest, now: number): boolean {
  return now - request.recordedAt <= idempotencyWindowMs;
}
