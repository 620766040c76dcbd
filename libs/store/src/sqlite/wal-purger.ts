import { setTimeout as sleep } from 'node:timers/promises';
import { TurnlogError } from '#contracts';
import { plainQuery, type Query } from '../sql/statement.js';
import { type Connection, whenUnlocked } from './connection.js';
import type { GroupCommit } from './group-commit.js';

const readerWaitMs = 5_000;
const retryWhileWaitingMs = 10;
const retryInBackgroundMs = 500;

const truncateWal = plainQuery<{ busy: number }>('pragma wal_checkpoint(TRUNCATE)');
// Each note has a value of its own, so that finishing one purge cannot clear the note of a later one.
const notePending = plainQuery(`replace into settings (name, value) values ('pending_purge', random())`);
const readPending = plainQuery<{ value: string }>(`select value from settings where name = 'pending_purge'`);

function clearPending(value: string): Query {
  return { sql: `delete from settings where name = 'pending_purge' and value = ?`, parameters: [value] };
}

/**
 * Old pages, and the keys in them, stay on disk until the WAL is truncated, which any open reader prevents. A purge
 * that is blocked is noted in the database, and every process that has the file open retries it.
 */
export class WalPurger {
  private readonly retrying = setInterval(
    () => void this.finishPending().catch(() => {}),
    retryInBackgroundMs,
  ).unref();

  constructor(
    private readonly connection: Connection,
    private readonly writes: GroupCommit,
  ) {}

  async purge(): Promise<void> {
    if (!(await this.truncate())) await this.writes.submit(() => this.connection.run(notePending));
  }

  async purged(): Promise<void> {
    const deadline = performance.now() + readerWaitMs;
    while (!(await this.finishPending())) {
      if (performance.now() > deadline) {
        throw new TurnlogError(
          'store_unavailable',
          'Destroyed keys stay in the SQLite file until an open reader, such as a backup, has finished. ' +
            'Anything that this call erased is no longer served. Repeat the call afterwards to have it acknowledged.',
        );
      }
      await sleep(retryWhileWaitingMs);
    }
  }

  stop(): void {
    clearInterval(this.retrying);
  }

  /** False while a reader is still in the way. */
  private async finishPending(): Promise<boolean> {
    const [pending] = await whenUnlocked(() => this.connection.all(readPending));
    if (!pending) return true;
    if (!(await this.truncate())) return false;
    await this.writes.submit(() => this.connection.run(clearPending(pending.value)));
    return true;
  }

  private async truncate(): Promise<boolean> {
    const [outcome] = await whenUnlocked(() => this.connection.all(truncateWal));
    return !outcome?.busy;
  }
}
