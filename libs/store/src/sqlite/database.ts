import Sqlite from 'better-sqlite3';
import type { Database } from '../sql/database.js';
import { plainQuery, type Query } from '../sql/statement.js';
import { Connection, whenUnlocked } from './connection.js';
import { sqliteDialect } from './dialect.js';
import { GroupCommit } from './group-commit.js';

const readerWaitMs = 5_000;
const truncateWal = plainQuery<{ busy: number }>('pragma wal_checkpoint(TRUNCATE)');
const touch = plainQuery(`replace into settings (name, value) values ('ping', random())`);

export class SqliteDatabase implements Database {
  readonly dialect = sqliteDialect;
  private readonly writes: GroupCommit;

  private constructor(private readonly connection: Connection) {
    this.writes = new GroupCommit(connection);
  }

  static async open(path: string): Promise<SqliteDatabase> {
    return new SqliteDatabase(await Connection.open(path));
  }

  read<Row>(query: Query<Row>): Promise<Row[]> {
    return whenUnlocked(() => this.connection.all(query));
  }

  readBatch<Row>(query: Query<Row>): Promise<Row[]> {
    return whenUnlocked(() => this.connection.allPacked(query));
  }

  write<Row>(query: Query<Row>): Promise<Row[]> {
    return this.writes.submit(() => this.connection.all(query));
  }

  commit(queries: readonly Query[]): Promise<void> {
    return this.writes.submit(() => this.runAll(queries));
  }

  commitIf(guard: Query, queries: readonly Query[] = []): Promise<boolean> {
    return this.writes.submit(() => {
      if (this.connection.run(guard) === 0) return false;
      this.runAll(queries);
      return true;
    });
  }

  /** Old pages stay in the WAL until it is truncated, which waits for other processes' readers. */
  purge(): Promise<void> {
    return whenUnlocked(() => {
      const [outcome] = this.connection.all(truncateWal);
      if (outcome?.busy) throw new Sqlite.SqliteError('a reader keeps erased keys in the WAL', 'SQLITE_BUSY');
    }, readerWaitMs);
  }

  /** Only a write meets a lock or a full disk. */
  ping(): Promise<void> {
    return this.commit([touch]);
  }

  async close(): Promise<void> {
    await this.writes.idle();
    this.connection.driver.close();
  }

  private runAll(queries: readonly Query[]): void {
    for (const query of queries) this.connection.run(query);
  }
}
