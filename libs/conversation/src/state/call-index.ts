import { createHash } from 'node:crypto';
import { PagedTable } from '../paging/paged-table.js';

/** Lets unencrypted headers pair a tool call with its result, without holding the caller's id for the call. */
export function callDigest(callId: string): number {
  return createHash('sha256').update(callId, 'utf16le').digest().readUIntBE(0, 6);
}

interface CallsMade {
  readonly turn: number;
  readonly calls: readonly number[];
}

/** The turns in which each call id was ever used. Only the transcript knows whether the call is still there. */
export class CallIndex {
  readonly table = new PagedTable<CallsMade>(1024, { digestsOf: ({ calls }) => calls });

  /** The turn that most recently used the call id, among those that pass the test. */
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
