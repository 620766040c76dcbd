import { StoreRefused } from '../ports/errors.js';
import type { Database } from './database.js';
import { migrations } from './schema.js';
import { compile, plainQuery } from './statement.js';

/** Brings the schema up to date, or refuses a newer one and leaves it unchanged. Instances may run it at once. */
export async function migrate(database: Database, known = migrations): Promise<void> {
  const { build, ddl } = database.dialect;
  const createVersions = 'create table if not exists turnlog_migrations (version integer primary key)';
  await database.commit([...ddl.lock, createVersions].map(plainQuery));

  const current = await knownSchemaVersion(database, known);
  for (const [index, migration] of known.slice(current).entries()) {
    // Of racing instances one claims the version. The others wait for its commit, and then do nothing.
    const claim = build
      .insertInto('turnlog_migrations')
      .values({ version: current + index + 1 })
      .onConflict((conflict) => conflict.doNothing());
    await database.commitIf(claim.compile(), migration(ddl).map(plainQuery));
  }
}

/** The version of the database's schema. Refuses one that a newer release has written. */
export async function knownSchemaVersion(database: Database, known = migrations): Promise<number> {
  const { build } = database.dialect;
  const applied = await database.read(compile(build.selectFrom('turnlog_migrations').select('version')));
  const current = Math.max(0, ...applied.map((row) => row.version));
  if (current <= known.length) return current;
  throw new StoreRefused(
    `The database was written by a newer release of Turnlog (schema ${current}, where this release knows ${known.length}). Upgrade Turnlog.`,
  );
}
