import type { Command } from 'commander';
import type { Answer } from '#client';
import { clientCommand, type ClientOptions, connect } from '../terminal/command.js';
import { usageError } from '../terminal/exit.js';
import { printData, withProgress } from '../terminal/output.js';
import { count, tryParseJson } from '../terminal/text.js';
import { readLines, saveLines } from './line-files.js';
import { userLines } from './user-lines.js';
import { reportVerdict } from './verify.js';

type ExportOptions = ClientOptions & { readonly output?: string };

const outputOption = ['-o, --output <file>', 'a new file (default: standard output)'] as const;

/** Small, because each conversation comes with its whole history. */
const conversationsPerPage = 10;

export function addExportCommands(program: Command): void {
  clientCommand(program, 'export <id>', {
    summary: 'Export a conversation as an archive, or the data of a user',
    details:
      "An archive is JSON Lines, and can be verified and imported. A user's data is one JSON document.",
    examples: ['export chat-42 --output chat-42.jsonl', 'export --user alice > alice.json'],
  })
    .option('--user', 'the id is that of a user')
    .option(...outputOption)
    .action(async (id: string, options: ExportOptions & { user?: boolean }) => {
      const turnlog = connect(options);
      const userRequest = { userId: id, limit: conversationsPerPage, split: true };
      const lines = options.user
        ? userLines(id, (cursor) => turnlog.exportUser({ ...userRequest, cursor }, { timeoutMs: Infinity }))
        : turnlog.raw('exportConversation', { conversationId: id });
      await writeLines(lines, options);
    });

  clientCommand(program, 'import-archive <file>', {
    summary: 'Import an archive whole, under its own id',
    details: 'For the archive of a user\'s memories, use "turnlog memories import".',
    examples: ['import-archive chat-42.jsonl'],
  }).action((file: string, options: ClientOptions) =>
    importArchive(file, options, (lines, first) =>
      connect(options).importArchive({ conversationId: conversationIdOf(first, file), lines }),
    ),
  );
}

export function addMemoryArchiveCommands(memories: Command): void {
  clientCommand(memories, 'export <user>', {
    summary: 'Export the log of the memories that were asserted and forgotten, as an archive',
    details: 'The other memories are in the archives of the conversations where they were said.',
    examples: ['memories export alice --output alice-memories.jsonl'],
  })
    .option(...outputOption)
    .action((userId: string, options: ExportOptions) =>
      writeLines(connect(options).raw('exportMemories', { userId }), options),
    );

  clientCommand(memories, 'import <user> <file>', {
    summary: 'Import such an archive whole, for the user that it was exported for',
    examples: ['memories import alice alice-memories.jsonl'],
  }).action((userId: string, file: string, options: ClientOptions) =>
    importArchive(file, options, (lines) => connect(options).importMemories({ userId, lines })),
  );
}

async function writeLines(lines: AsyncIterable<string>, options: ExportOptions): Promise<void> {
  if (options.output !== undefined) return saveLines(options.output, lines, options);
  for await (const line of lines) await printData(line);
}

async function importArchive(
  file: string,
  options: ClientOptions,
  upload: (lines: AsyncIterable<string>, firstLine: string) => Promise<Answer<'verify'>>,
): Promise<void> {
  const rest = readLines(file);
  const { value: first = '' } = (await rest.next()) as IteratorResult<string, undefined>;
  const verdict = await withProgress('Importing', (update) => {
    const lines = (async function* () {
      yield first;
      let sent = 1;
      for await (const line of rest) {
        update(count(++sent, 'line'));
        yield line;
      }
    })();
    return upload(lines, first);
  }).finally(() => rest.return(undefined));
  reportVerdict(options, verdict, 'imported and intact');
}

function conversationIdOf(firstLine: string, file: string): string {
  const { conversationId, messages } = (tryParseJson(firstLine) ?? {}) as Record<string, unknown>;
  if (typeof conversationId === 'string' && messages === undefined) return conversationId;
  throw usageError(
    `${file} is not an archive from "turnlog export". For other histories, use "turnlog import".`,
  );
}
