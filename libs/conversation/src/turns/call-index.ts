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
  readonly table = new PagedTable<CallsMade>(1024);
  private turnsByCall?: Map<number, number[]>;

  /** In the order of recording. */
  turnsOf(call: number): readonly number[] {
    if (!this.turnsByCall) {
      this.turnsByCall = new Map();
      for (const made of this.table.ascending()) this.index(made);
    }
    return this.turnsByCall.get(call) ?? [];
  }

  add(made: CallsMade, revision: number): void {
    this.table.set(revision, made, revision);
    this.index(made);
  }

  private index({ turn, calls }: CallsMade): void {
    for (const call of calls) {
      const turns = this.turnsByCall?.get(call);
      if (!turns) this.turnsByCall?.set(call, [turn]);
      else if (turns.at(-1) !== turn) turns.push(turn);
    }
  }
}
