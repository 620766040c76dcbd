import type { Database } from '../sql/database.js';
import { plainQuery, type Query } from '../sql/statement.js';
import { Connection, whenUnlocked } from './connection.js';
import { sqliteDialect } from './dialect.js';
import { GroupCommit } from './group-commit.js';
import { WalPurger } from './wal-purger.js';

const touch = plainQuery(`replace into settings (name, value) values ('ping', random())`);

export class SqliteDatabase implements Database {
  readonly dialect = sqliteDialect;
  private readonly writes: GroupCommit;
  private readonly purger: WalPurger;

  private constructor(private readonly connection: Connection) {
    this.writes = new GroupCommit(connection);
    this.purger = new WalPurger(connection, this.writes);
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

  purge(): Promise<void> {
    return this.purger.purge();
  }

  purged(): Promise<void> {
    return this.purger.purged();
  }

  /** It writes, because a read would not notice a lock or a full disk. */
  ping(): Promise<void> {
    return this.commit([touch]);
  }

  async close(): Promise<void> {
    this.purger.stop();
    await this.writes.idle();
    this.connection.driver.close();
  }

  private runAll(queries: readonly Query[]): void {
    for (const query of queries) this.connection.run(query);
  }
}
