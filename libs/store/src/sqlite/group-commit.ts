import { setTimeout as sleep } from 'node:timers/promises';
import { endOfTick } from '#pacing';
import { plainQuery } from '../sql/statement.js';
import { isBusy, lockRetryMs, lockWaitMs, asOutage, type Connection } from './connection.js';

const begin = plainQuery('begin immediate');
const commit = plainQuery('commit');
const rollback = plainQuery('rollback');

interface Write {
  /** May run again after a rollback. */
  readonly work: () => unknown;
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: unknown) => void;
  deadline?: number;
}

/** Commits the writes of one event-loop tick as one transaction, so that they share one fsync. */
export class GroupCommit {
  private readonly waiting: Write[] = [];
  private draining: Promise<void> | undefined;

  constructor(private readonly connection: Connection) {}

  submit<Result>(work: () => Result): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ work, resolve: resolve as Write['resolve'], reject });
      this.draining ??= this.drain();
    });
  }

  async idle(): Promise<void> {
    await this.draining;
  }

  private async drain(): Promise<void> {
    await endOfTick();
    this.attempt(this.waiting.splice(0));
    // Only writes that met a lock wait again, each until its deadline.
    while (this.waiting.length > 0) {
      await sleep(lockRetryMs);
      this.attempt(this.waiting.splice(0));
    }
    this.draining = undefined;
  }

  private attempt(group: readonly Write[]): void {
    try {
      const results = this.transact(group);
      group.forEach((write, index) => write.resolve(results[index]));
    } catch (error) {
      if (isBusy(error)) return this.waitForLock(group, error);
      if (group.length === 1) return group[0]?.reject(asOutage(error));
      // Halving finds the writes that fail. Savepoints would slow every write, and a full disk rolls back past them.
      const half = group.length >> 1;
      this.attempt(group.slice(0, half));
      this.attempt(group.slice(half));
    }
  }

  private transact(group: readonly Write[]): unknown[] {
    this.connection.run(begin);
    try {
      const results = group.map((write) => write.work());
      this.connection.run(commit);
      return results;
    } finally {
      if (this.connection.driver.inTransaction) this.connection.run(rollback);
    }
  }

  private waitForLock(group: readonly Write[], error: unknown): void {
    const now = performance.now();
    for (const write of group) {
      write.deadline ??= now + lockWaitMs;
      if (now < write.deadline) this.waiting.push(write);
      else write.reject(asOutage(error));
    }
  }
}
