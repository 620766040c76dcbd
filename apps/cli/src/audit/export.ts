import type { Command } from 'commander';
import { clientCommand, type ClientOptions, connect } from '../terminal/command.js';
import { usageError } from '../terminal/exit.js';
import { printData, withProgress } from '../terminal/output.js';
import { count, tryParseJson } from '../terminal/text.js';
import { readLines, saveLines } from './line-files.js';
import { userLines } from './user-lines.js';
import { reportVerdict } from './verify.js';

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
    .option('-o, --output <file>', 'a new file (default: standard output)')
    .action(async (id: string, options: ClientOptions & { user?: boolean; output?: string }) => {
      const turnlog = connect(options);
      const { output } = options;
      const userRequest = { userId: id, limit: conversationsPerPage, split: true };
      const lines = options.user
        ? userLines(id, turnlog.all('exportUser', userRequest, { timeoutMs: Infinity }))
        : turnlog.raw('exportConversation', { conversationId: id });
      if (output !== undefined) return saveLines(output, lines, options);
      for await (const line of lines) await printData(line);
    });

  clientCommand(program, 'import-archive <file>', {
    summary: 'Import an archive whole, under its own id',
    examples: ['import-archive chat-42.jsonl'],
  }).action(async (file: string, options: ClientOptions) => {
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
      return connect(options).importArchive({ conversationId: conversationIdOf(first, file), lines });
    }).finally(() => rest.return(undefined));
    reportVerdict(options, verdict, 'imported and intact');
  });
}

function conversationIdOf(firstLine: string, file: string): string {
  const { conversationId, messages } = (tryParseJson(firstLine) ?? {}) as Record<string, unknown>;
  if (typeof conversationId === 'string' && messages === undefined) return conversationId;
  throw usageError(
    `${file} is not an archive from "turnlog export". For other histories, use "turnlog import".`,
  );
}
