import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, it, onTestFinished } from 'vitest';
import { backupStore } from '#store';
import { scratchFolder, spawnNode } from '../cli/run.js';
import { sqlite } from '../support/stores.js';
import { freshOptions, open, sealedEvent } from './fixtures.js';

const builtStore = new URL('../../dist/libs/store/src/index.js', import.meta.url).href;

async function setUp() {
  const { database } = await freshOptions(sqlite);
  const store = await open({ database });
  await store.log.append((await store.directory.open('default', 'chat')).events, 0, [sealedEvent(1)]);
  const folder = scratchFolder();

  /** A backup in another process, which has copied the keys and never gets to finish. */
  async function startBackup(name: string) {
    const script = `
      import { backupStore, openStore } from '${builtStore}';
      const store = await openStore({ database: process.argv[1] });
      const copyFileTo = async (path) => {
        await store.transfer.copyFileTo(path);
        console.log('copied');
        await new Promise((resolve) => process.stdin.on('data', resolve));
        process.exit(130);
      };
      await backupStore({ ...store, transfer: { ...store.transfer, copyFileTo } }, process.argv[2]);`;
    const child = spawnNode(['--input-type=module', '-e', script, database, join(folder, name)]);
    onTestFinished(() => void child.kill('SIGKILL'));
    await once(child.stdout, 'data');
    return child;
  }
  return { store, folder, startBackup, files: () => readdirSync(folder).toSorted() };
}

it('removes what a killed backup left in the folder, and nothing of one that is running', async () => {
  const { store, folder, startBackup, files } = await setUp();
  const [killed] = [await startBackup('killed.db'), await startBackup('running.db')];
  killed.kill('SIGKILL');
  await once(killed, 'close');
  writeFileSync(join(folder, 'download.partial'), 'Not ours.');
  const before = files();
  expect(before).toContainEqual(expect.stringMatching(/^killed\.db\..*\.partial$/));
  expect(before).toContainEqual(expect.stringMatching(/^running\.db\..*\.partial$/));

  await backupStore(store, join(folder, 'next.db'));
  expect(files()).toEqual([...before.filter((name) => !name.startsWith('killed')), 'next.db'].toSorted());
});

it('leaves nothing when its process exits midway', async () => {
  const { startBackup, files } = await setUp();
  const child = await startBackup('interrupted.db');
  child.stdin.write('exit');
  await once(child, 'close');
  expect(files()).toEqual([]);
});

it('removes a partial file that has no lock beside it, unless it is being written', async () => {
  const { store, folder, files } = await setUp();
  const [torn, written] = ['torn', 'written'].map((name) => `${name}.db.${randomUUID()}.partial`);
  for (const suffix of ['', '-journal'])
    writeFileSync(join(folder, torn + suffix), 'Half a page.'.repeat(50));
  const writer = new Sqlite(join(folder, written)).exec('create table keys (key); begin immediate');
  onTestFinished(() => void writer.close());

  await backupStore(store, join(folder, 'next.db'));
  expect(files()).toEqual(['next.db', written]);
});
