import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openStore, type StoreOptions } from '#store';
import { migrate } from '../../libs/store/src/sql/migrate.js';
import { migrations } from '../../libs/store/src/sql/schema.js';
import { scratchFolder, turnlog } from '../cli/run.js';
import { sqlite, type StoreKind, storeKinds } from '../support/stores.js';
import { EventStoreDouble } from '../support/stores/event-store-double.js';
import { readTables } from '../support/stores/sql-backup.js';
import { freshOptions, sealedEvents } from './fixtures.js';

const refusal = `The database was written by a newer release of Turnlog (schema ${migrations.length + 1}, where this release knows ${migrations.length}). Upgrade Turnlog.`;

/** A store with one conversation, which the next release has opened if `isNewer`. That adds an empty migration. */
async function written(options: StoreOptions, { isNewer }: { isNewer: boolean }) {
  const store = await openStore(options);
  await store.log.append((await store.directory.open('default', 'chat')).events, 0, sealedEvents(1, 2));
  const next = [...migrations, () => []];
  if (isNewer) await Promise.all([1, 2].map(() => migrate(store.transfer.database, next)));
  await store.close();
  return options;
}

/** With a double of the test's own in place of the kind's event store, so that its records can be counted. */
async function newerStore(kind: StoreKind) {
  const fresh = await freshOptions(kind);
  const double = fresh.eventStore ? await EventStoreDouble.start() : undefined;
  onTestFinished(() => double?.stop());
  const options = await written({ ...fresh, eventStore: double?.url }, { isNewer: true });
  const contents = async () => [await readTables(options.database), double?.data.all.length];
  return { options, contents };
}

function flagsOf({ database, eventStore }: StoreOptions, names = ['--database', '--event-store']) {
  return [names[0]!, database, ...(eventStore ? [names[1]!, eventStore] : [])];
}

describe.each(storeKinds())('a store of a newer release, on $name', (kind) => {
  it('is refused by each command that opens it, and nothing is written', async () => {
    const { options, contents } = await newerStore(kind);
    const own = await written(await freshOptions(sqlite), { isNewer: false });
    const folder = scratchFolder();
    const before = await contents();

    for (const command of [
      ['serve', '--port', '0', ...flagsOf(options)],
      ['backup', join(folder, 'backup.db'), ...flagsOf(options)],
      ['migrate', ...flagsOf(options), '--to', join(folder, 'copy.db')],
      ['migrate', ...flagsOf(own), ...flagsOf(options, ['--to', '--to-event-store'])],
      ['restore', own.database, ...flagsOf(options)],
      ['accept-loss', '--yes', ...flagsOf(options)],
    ]) {
      const { code, stderr } = await turnlog(command);
      expect({ command, code, stderr }).toEqual({
        command,
        code: 2,
        stderr: expect.stringContaining(refusal),
      });
    }
    expect(await contents()).toEqual(before);
    expect(readdirSync(folder)).toEqual([]);
  });
});

it('refuses to restore the backup of a newer release, and makes no target', async () => {
  const { options } = await newerStore(sqlite);
  const folder = scratchFolder();
  const { stderr } = await turnlog(['restore', options.database, '--database', join(folder, 'target.db')]);
  expect(stderr).toContain(refusal);
  expect(readdirSync(folder)).toEqual([]);
});
