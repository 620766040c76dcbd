import { isDeepStrictEqual } from 'node:util';
import { openCopyTarget, type StoreOptions } from '../open-store.js';
import { StoreRefused } from '../ports/errors.js';
import type { Database } from '../sql/database.js';
import { streamsOf, type DirectoryRow } from '../sql/directory.js';
import { keyWrapOf } from '../sql/master-key.js';
import { Settings } from '../sql/settings.js';
import { compile, plainQuery } from '../sql/statement.js';
import type { Store, Transfer } from '../store.js';
import { copyConversation } from './copy-conversation.js';
import { copyFeeds } from './copy-feed.js';
import { copyUsage } from './copy-usage.js';
import { CopyMismatch, type CopyProgress } from './transfer.js';

/** Conversations are copied side by side, so that their writes share commits. */
const pageConversations = 16;

/**
 * Copies everything that the log cannot rebuild into an empty store, and reads it back byte for byte. The
 * target may have another master key. Until the copy is done it opens for nothing but the same call, which
 * resumes. What is written to the source in the meantime may be left out, so stop its servers for a move.
 */
export async function copyStore(
  from: Store,
  target: StoreOptions,
  onProgress: (progress: CopyProgress) => void = () => {},
): Promise<CopyProgress> {
  const to = await openCopyTarget(target, keyWrapOf(target.masterKey));
  try {
    return await copyInto(from, to, onProgress);
  } finally {
    await to.close();
  }
}

export async function copyInto(
  from: Store,
  to: Store,
  onProgress: (progress: CopyProgress) => void,
): Promise<CopyProgress> {
  const [source, target] = [from.transfer.database, to.transfer.database];
  await markAsCopy(from.transfer, to.transfer);
  // First, so that the copy has every event that its feeds name.
  await copyFeeds(source, target);
  const { count, lastId } = await extentOf(source);
  const progress = { conversations: 0, totalConversations: count, events: 0 };
  const advance = (counter: 'conversations' | 'events', by: number): void => {
    progress[counter] += by;
    onProgress({ ...progress });
  };
  const copying = { from, to, onEvents: (events: number) => advance('events', events) };

  for (let afterId = 0; afterId < lastId;) {
    const rows = await directoryPage(source, afterId, lastId);
    const pageEnd = rows.at(-1)?.id ?? lastId;
    await putDirectory(target, rows);
    if (!isDeepStrictEqual(await directoryPage(target, afterId, pageEnd), rows)) {
      throw new CopyMismatch('the directory');
    }
    const outcomes = await Promise.allSettled(rows.map((row) => copyConversation(copying, streamsOf(row))));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    advance('conversations', rows.length);
    afterId = pageEnd;
  }

  await copyRecords(source, target);
  await copyUsage(source, target);
  const { build, ddl } = target.dialect;
  await target.commit([
    ...ddl.continueDirectory.map(plainQuery),
    compile(build.deleteFrom('settings').where('name', '=', 'unfinished_copy_of')),
  ]);
  return progress;
}

/** Marks the target as an unfinished copy, and gives it the secret behind the source's digests. */
async function markAsCopy(source: Transfer, { database, identity, keyWrap }: Transfer): Promise<void> {
  const settings = new Settings(database);
  const { storeId, digestSecret } = source.identity;
  if ((await settings.get('unfinished_copy_of')) === undefined) {
    const isEmpty = (await extentOf(database)).count === 0 && (await allRecords(database)).length === 0;
    if (!isEmpty || identity.storeId === storeId) {
      throw new StoreRefused('The target already holds data. Name an empty one.');
    }
  }
  if ((await settings.add('unfinished_copy_of', storeId)) !== storeId) {
    throw new StoreRefused('The target holds an unfinished copy of another store. Name an empty one.');
  }
  await settings.put('digest_secret', keyWrap.wrap(digestSecret).toString('hex'));
}

async function extentOf(database: Database): Promise<{ count: number; lastId: number }> {
  const { build } = database.dialect;
  const extent = build
    .selectFrom('directory')
    .select([build.fn.countAll<number>().as('count'), build.fn.max<number | null>('id').as('lastId')]);
  const [row] = await database.read(compile(extent));
  return { count: row?.count ?? 0, lastId: row?.lastId ?? 0 };
}

type LinkedRow = DirectoryRow & { readonly digest: Buffer | null };

function directoryPage(database: Database, afterId: number, lastId: number): Promise<LinkedRow[]> {
  const page = database.dialect.build
    .selectFrom('directory')
    .selectAll()
    .where('id', '>', afterId)
    .where('id', '<=', lastId)
    .orderBy('id')
    .limit(pageConversations);
  return database.read(compile(page));
}

function putDirectory(database: Database, rows: readonly LinkedRow[]): Promise<void> {
  const { build } = database.dialect;
  const writes = rows.flatMap((row) => [
    // The caller's id may have passed to this conversation since an earlier one was copied with it.
    build.updateTable('directory').set({ digest: null }).where('digest', '=', row.digest),
    build
      .insertInto('directory')
      .values(row)
      .onConflict((conflict) => conflict.column('id').doUpdateSet({ digest: row.digest })),
  ]);
  return database.commit(writes.map((write) => write.compile()));
}

function allRecords(database: Database): Promise<{ kind: string; id: Buffer; value: string }[]> {
  const { build } = database.dialect;
  return database.read(compile(build.selectFrom('records').selectAll()));
}

async function copyRecords(source: Database, target: Database): Promise<void> {
  const { build } = target.dialect;
  const records = await allRecords(source);
  await target.commit([
    compile(build.deleteFrom('records')),
    ...records.map((record) => compile(build.insertInto('records').values(record))),
  ]);
  // Databases sort text differently, so the order of rows says nothing.
  const unordered = (rows: readonly object[]): Set<string> => new Set(rows.map((row) => JSON.stringify(row)));
  if (!isDeepStrictEqual(unordered(await allRecords(target)), unordered(records))) {
    throw new CopyMismatch('its records');
  }
}
