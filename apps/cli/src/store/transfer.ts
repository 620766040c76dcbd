import { existsSync, statSync } from 'node:fs';
import { access, chmod, constants, copyFile } from 'node:fs/promises';
import { constants as osConstants } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Command } from 'commander';
import type { CopyProgress, Store, StoreOptions } from '#store';
import { localCommand } from '../terminal/command.js';
import { note, report, withProgress } from '../terminal/output.js';
import { withTemporaryFolder } from '../terminal/temporary.js';
import { count } from '../terminal/text.js';
import { appliedText, applyErasures, readErasures } from './erasures.js';
import { type StoreFlags, storeOptionsOf, withExistingStore, withStoreOptions } from './store-options.js';

export function addTransferCommands(program: Command): void {
  const backup = localCommand(program, 'backup <file>', {
    summary: 'Write the whole store to a new SQLite file',
    details: 'Servers may keep running.',
    examples: ['backup backups/monday.db', 'backup monday.db --database postgres://localhost/turnlog'],
  });
  withStoreOptions(backup, 'the store').action(async (file: string, flags: StoreFlags) => {
    // Exiting, unlike dying of the signal, lets the backup remove its unfinished file.
    for (const signal of ['SIGINT', 'SIGTERM'] as const)
      process.once(signal, () => process.exit(128 + osConstants.signals[signal]));
    const { backupStore } = await import('#store');
    await withSource(await storeOptionsOf(flags), 'Backing up', (store, onProgress) =>
      backupStore(store, file, onProgress),
    );
    const bytes = statSync(file).size;
    report(flags, { file, bytes }, () => `Wrote ${count(bytes, 'byte')} to ${file}.`);
  });

  const restore = localCommand(program, 'restore <file>', {
    summary: 'Copy a backup into an empty store, and verify it',
    details: 'If the copy is interrupted, run it again.',
    examples: ['restore backups/monday.db --database data/restored.db --erasures erasures.jsonl'],
  });
  withStoreOptions(restore, 'the empty store')
    .option('--erasures <file>', 'erase again what this list, from "turnlog erasures", names')
    .action(async (file: string, flags: StoreFlags & { erasures?: string }) => {
      const listed = flags.erasures === undefined ? undefined : await readErasures(flags.erasures);
      const target = await storeOptionsOf(flags);
      const copied = await withWritable(file, (database) =>
        copy({ database, masterKey: target.masterKey }, target, 'Restoring'),
      );
      note(
        listed
          ? 'Copied. If this stops before the erasures are applied, run "turnlog apply-erasures" before serving.'
          : 'Whatever was erased since the backup is back. Run "turnlog apply-erasures" before serving.',
      );
      const erasures = listed && (await applyErasures(target, listed));
      report(flags, { ...copied, erasures }, () =>
        [`Restored and verified ${extentText(copied)}.`, erasures && appliedText(erasures)]
          .filter(Boolean)
          .join('\n'),
      );
    });

  const migrate = localCommand(program, 'migrate', {
    summary: 'Copy everything to another, empty store, and verify it',
    details:
      'Stop the servers first. If it is interrupted, run it again. TURNLOG_TO_MASTER_KEY gives the target another master key.',
    examples: ['migrate --database data/turnlog.db --to postgres://localhost/turnlog'],
  });
  withStoreOptions(migrate, 'the source')
    .requiredOption('--to <url>', 'the target: a SQLite file or a postgres:// URL (required)')
    .option('--to-event-store <url>', "an esdb:// URL for the target's log")
    .action(async (flags: StoreFlags & { to: string; toEventStore?: string }) => {
      const source = await storeOptionsOf(flags);
      const masterKey = process.env.TURNLOG_TO_MASTER_KEY || source.masterKey;
      const target = { database: flags.to, eventStore: flags.toEventStore, masterKey };
      const copied = await copy(source, target, 'Copying');
      report(flags, copied, () => `Copied and verified ${extentText(copied)}.`);
    });
}

/** Works on a copy of a backup that is read-only, because a store is always opened for writing. */
async function withWritable<Result>(file: string, work: (path: string) => Promise<Result>): Promise<Result> {
  const checks = await Promise.allSettled([file, dirname(file)].map((path) => access(path, constants.W_OK)));
  if (!existsSync(file) || checks.every(({ status }) => status === 'fulfilled')) return work(file);
  return withTemporaryFolder('restore', async (folder) => {
    const path = join(folder, basename(file));
    await copyFile(file, path);
    await chmod(path, 0o600);
    return work(path);
  });
}

async function copy(source: StoreOptions, target: StoreOptions, label: string): Promise<CopyProgress> {
  const { copyStore } = await import('#store');
  return withSource(source, label, (store, onProgress) => copyStore(store, target, onProgress));
}

function withSource<Result>(
  source: StoreOptions,
  label: string,
  work: (store: Store, onProgress: (progress: CopyProgress) => void) => Promise<Result>,
): Promise<Result> {
  return withExistingStore(source, (store) =>
    withProgress(label, (update) =>
      work(store, ({ conversations, totalConversations, events }) =>
        update(`${conversations} of ${totalConversations} conversations, ${count(events, 'event')}`),
      ),
    ),
  );
}

function extentText({ conversations, events }: CopyProgress): string {
  return `${count(conversations, 'conversation')} and ${count(events, 'event')}`;
}
