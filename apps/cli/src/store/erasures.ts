import { Readable } from 'node:stream';
import type { Command } from 'commander';
import type { Answer } from '#client';
import { collect, erasedSchema } from '#contracts';
import type { StoreOptions } from '#store';
import { readLines, saveLines } from '../audit/line-files.js';
import { clientCommand, type ClientOptions, connect, localCommand } from '../terminal/command.js';
import { confirm, type ConfirmOptions, yesOption } from '../terminal/confirm.js';
import { usageError } from '../terminal/exit.js';
import { print, printData, report, withProgress } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { count, tryParseJson } from '../terminal/text.js';
import { type StoreFlags, storeOptionsOf, withExistingStore, withStoreOptions } from './store-options.js';

export function addErasuresCommands(program: Command): void {
  clientCommand(program, 'erasures', {
    summary: 'List the erasures by id, for a restore to apply again',
    details:
      'With --json or --output it writes the JSON Lines that "restore --erasures" reads. They hold no content.',
    examples: ['erasures --since 2026-03-01', 'erasures --output erasures.jsonl'],
  })
    .option('--since <time>', 'only those at or after this ISO 8601 time')
    .option('-o, --output <file>', 'write them to a new file')
    .action(async (options: ClientOptions & { since?: string; output?: string }) => {
      const turnlog = connect(options);
      const request = { since: options.since };
      const lines = turnlog.raw('listErasures', request);
      if (options.output !== undefined) return saveLines(options.output, lines, options);
      if (options.json) for await (const line of lines) await printData(line);
      else print(erasuresText(await collect(turnlog.listErasures(request))));
    });

  const apply = localCommand(program, 'apply-erasures <file>', {
    summary: 'Apply a list of erasures to a store that is already restored',
    details: 'Applying one again changes nothing.',
    examples: ['apply-erasures erasures.jsonl --database data/restored.db'],
  });
  withStoreOptions(apply, 'the store')
    .option(...yesOption)
    .action(async (file: string, flags: StoreFlags & ConfirmOptions) => {
      const erasures = await readErasures(file);
      await confirm(flags, `Apply ${count(erasures.length, 'erasure')}?`);
      const outcome = await applyErasures(await storeOptionsOf(flags), erasures);
      report(flags, outcome, () => appliedText(outcome));
    });
}

/** Checked whole before anything is done with it. */
export async function readErasures(file: string): Promise<string[]> {
  const lines = await collect(readLines(file));
  const bad = lines.findIndex((line) => !erasedSchema.safeParse(tryParseJson(line)).success);
  if (bad < 0) return lines;
  throw usageError(
    `Entry ${bad + 1} of ${file} is not an erasure. Write the list with "turnlog erasures --output".`,
  );
}

/** Runs in this process, so that no server has to serve the restored store while it still holds erased text. */
export async function applyErasures(
  target: StoreOptions,
  erasures: string[],
): Promise<Answer<'applyErasures'>> {
  const [{ defaultTenant, openMemory }, { createSummarizer }] = await Promise.all([
    import('#memory'),
    import('#summarizer'),
  ]);
  return withExistingStore(target, async (store) => {
    // With no workers it summarizes nothing: what the erasures invalidate is left to the server's summarizer.
    const summarizer = createSummarizer({ kind: 'extractive' });
    const opened = await openMemory({ store, summarizer, workers: 0 });
    const caller = { tenant: defaultTenant, actor: 'restore', scopes: ['erase', 'admin'] } as const;
    return withProgress('Erasing', () =>
      opened.memory.execute('applyErasures', {}, { caller, lines: Readable.from(erasures) }),
    ).finally(() => opened.close());
  });
}

export function appliedText({ applied, skipped }: Answer<'applyErasures'>): string {
  const rest = skipped === 0 ? '' : ` ${skipped} more had nothing left to erase here.`;
  const warning =
    applied === 0
      ? ''
      : '\nIf a text was masked in a pin, instructions or metadata, they are now erased whole. Set them again.';
  return `Applied ${count(applied, 'erasure')}.${rest}${warning}`;
}

function erasuresText(erasures: readonly Answer<'listErasures'>[]): string {
  return table(
    erasures,
    {
      erased: (row) => row.erasedAt,
      kind: (row) => row.kind,
      actor: (row) => row.actor,
      tenant: (row) => row.tenant,
      stream: (row) => row.streamName,
    },
    'No erasures.',
  );
}
