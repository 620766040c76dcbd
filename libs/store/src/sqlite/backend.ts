import type { Backend } from '../sql/backend.js';
import { plainQuery } from '../sql/statement.js';
import { withChunks } from './chunks.js';
import { Connection, inMemory, asOutage, whenUnlocked } from './connection.js';
import { SqliteDatabase } from './database.js';
import { sqliteEventLog } from './event-log.js';

export async function openSqlite(path: string): Promise<Backend> {
  const database = await SqliteDatabase.open(path);
  return {
    database,
    openLog: async (keys) => withChunks(sqliteEventLog(database, keys), database),
    ...(path !== inMemory && { copyFileTo: (target: string) => copyFile(path, target) }),
  };
}

async function copyFile(source: string, target: string): Promise<void> {
  const connection = await Connection.open(source);
  try {
    // Outside a transaction, SQLite starts a backup over at each write, and under load never finishes.
    connection.run(plainQuery('begin'));
    await whenUnlocked(() => connection.all(plainQuery('select count(*) from settings')));
    await connection.driver.backup(target);
  } catch (error) {
    throw asOutage(error);
  } finally {
    connection.driver.close();
  }
}
