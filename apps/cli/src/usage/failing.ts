import type { Command } from 'commander';
import { clientCommand, type ClientOptions, connect, positiveNumber } from '../terminal/command.js';
import { report } from '../terminal/output.js';
import { reportPagedList } from '../terminal/paged-list.js';
import { excerpt, oneLine } from '../terminal/text.js';

export function addFailingCommand(program: Command): void {
  clientCommand(program, 'failing', {
    summary: 'List the conversations whose summarizing is failing, each with its last failure',
    examples: ['failing', 'failing --limit 20 --json'],
  })
    .option('--limit <n>', 'at most this many (default: all)', positiveNumber)
    .action(async (options: ClientOptions & { limit?: number }) => {
      await reportPagedList(
        options,
        {
          name: 'conversations',
          ifEmpty: 'No summarizing is failing.',
          read: (limit) => connect(options).all('listFailingConversations', { limit }),
        },
        {
          conversation: (row) => row.conversationId,
          stream: (row) => row.stream,
          attempts: ({ failures }) => failures.at(-1)?.attempts,
          failed: ({ failures }) => failures.at(-1)?.failedAt,
          code: ({ failures }) => failures.at(-1)?.code,
          detail: ({ failures }) => excerpt(failures.at(-1)?.detail ?? ''),
        },
      );
    });
}

export function addStreamCommand(program: Command): void {
  clientCommand(program, 'stream <name>', {
    summary: "Print the id of the conversation that a stream in the server's log stands for",
    examples: ['stream 5f0c1d9e7a3b4c28b6e1f09d8a7c6b54'],
  }).action(async (stream: string, options: ClientOptions) => {
    const conversation = await connect(options).resolveStream({ stream });
    report(options, conversation, () => oneLine(conversation.conversationId));
  });
}
