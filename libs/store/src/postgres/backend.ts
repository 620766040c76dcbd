import { StoreRefused } from '../ports/errors.js';
import type { Backend } from '../sql/backend.js';
import { plainQuery } from '../sql/statement.js';
import { PostgresDatabase } from './database.js';
import { openPostgresLog } from './event-log.js';
import { Notifications } from './notifications.js';

const serverFacts = plainQuery<{ version: number; synchronous: string }>(
  `select current_setting('server_version_num')::integer / 10000 as version,
     current_setting('synchronous_commit') as synchronous`,
);

export async function openPostgres(url: string): Promise<Backend> {
  const database = new PostgresDatabase(url);
  try {
    const [server] = await database.read(serverFacts);
    if (server && server.version < 13) {
      throw new StoreRefused(`Turnlog needs PostgreSQL 13 or later, and this server is ${server.version}.`);
    }
    if (server?.synchronous === 'off') {
      throw new StoreRefused(
        'With synchronous_commit off, PostgreSQL can lose an acknowledged append. Turn it on for this database or role.',
      );
    }
  } catch (error) {
    await database.close();
    throw error;
  }
  return { database, openLog: (keys) => openPostgresLog(database, keys, new Notifications(url, database)) };
}
