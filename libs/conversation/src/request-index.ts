import type { Envelope, RequestMark } from './events.js';
import { PagedTable } from './paging/paged-table.js';

const idempotencyWindowMs = 24 * 60 * 60 * 1000;

export interface PastRequest extends RequestMark {
  /** Of its last event. */
  readonly revision: number;
  readonly recordedAt: number;
}

/** The commands of the last 24 hours that came with an idempotency key. */
export class RequestIndex {
  readonly table = new PagedTable<PastRequest>(512);
  private byKey?: Map<string, PastRequest>;

  find(keyDigest: string, now: number): PastRequest | undefined {
    this.byKey ??= new Map(Array.from(this.table.ascending(), (request) => [request.keyDigest, request]));
    const request = this.byKey.get(keyDigest);
    return request && isFresh(request, now) ? request : undefined;
  }

  add(mark: RequestMark, { revision, recordedAt }: Envelope): void {
    const request = { ...mark, revision, recordedAt };
    this.table.set(revision, request, revision);
    this.byKey?.set(mark.keyDigest, request);
    // Pages go whole, so one sweep in a few hundred events frees as much as one in each would.
    if (revision % 256 < mark.eventCount) this.forgetStale(recordedAt, revision);
  }

  private forgetStale(now: number, revision: number): void {
    for (const request of this.table.ascending()) {
      if (isFresh(request, now)) return this.table.dropBefore(request.revision, revision);
      if (this.byKey?.get(request.keyDigest)?.revision === request.revision) {
        this.byKey.delete(request.keyDigest);
      }
    }
  }
}

function isFresh(request: PastRequest, now: number): boolean {
  return now - request.recordedAt <= idempotencyWindowMs;
}
