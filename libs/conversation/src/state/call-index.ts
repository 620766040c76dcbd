import { createHash } from 'node:crypto';
import { PagedTable } from '../paging/paged-table.js';

/** Pairs calls with results in clear, without keeping the caller's id. */
export function callDigest(callId: string): number {
  return createHash('sha256').update(callId, 'utf16le').digest().readUIntBE(0, 6);
}

interface CallsMade {
  readonly turn: number;
  readonly calls: readonly number[];
}

/** The turns in which each call id was ever used. Whether it still stands there is for the transcript to say. */
export class CallIndex {
  readonly table = new PagedTable<CallsMade>(1024, { digestsOf: ({ calls }) => calls });

  /** Of the turns that used the call and pass the test, the one that did so last. */
  findTurn(call: number, test: (turn: number) => boolean): number | undefined {
    let tested: number | undefined;
    for (const { turn, calls } of this.table.candidatesFor(call)) {
      if (turn === tested || !calls.includes(call)) continue;
      if (test(turn)) return turn;
      tested = turn;
    }
    return undefined;
  }

  add(made: CallsMade, revision: number): void {
    this.table.set(revision, made, revision);
  }
}
