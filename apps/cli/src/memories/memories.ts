import { type Command, Option } from 'commander';
import type { Item } from '#client';
import { collect, memorySchema } from '#contracts';
import { addMemoryArchiveCommands } from '../audit/export.js';
import { clientCommand, type ClientOptions, connect } from '../terminal/command.js';
import { report, reportList } from '../terminal/output.js';

type Memory = Item<'listMemories'>;
type AddOptions = ClientOptions & { readonly conversation?: string };

const conversationOption = [
  '--conversation <id>',
  'where the user said the text, word for word; the memory then goes when that message does',
] as const;

export function addMemoriesCommand(program: Command): void {
  const memories = program
    .command('memories')
    .description('List, add, correct and forget what is remembered of a user')
    .addHelpText(
      'after',
      '\nExamples:\n  turnlog memories alice\n  turnlog memories add alice "I am allergic to peanuts."',
    );
  addList(memories);
  addChanges(memories);
  addReceipts(memories);
  addMemoryArchiveCommands(memories);
}

function addList(memories: Command): void {
  clientCommand(memories, 'list <user>', {
    summary: "List a user's memories, newest first",
    examples: ['memories list alice', 'memories alice --status current'],
    isDefault: true,
  })
    .addOption(new Option('--status <status>', 'only these').choices(memorySchema.shape.status.options))
    .action(async (userId: string, options: ClientOptions & { status?: Memory['status'] }) => {
      const rows = await collect(connect(options).all('listMemories', { userId, status: options.status }));
      const ifEmpty = 'No memories. Only conversations with the setting userMemory lend theirs.';
      reportList(
        options,
        { name: 'memories', rows, ifEmpty },
        {
          memory: (row) => row.memoryId,
          status: (row) => (row.supersededBy ? `superseded by ${row.supersededBy}` : row.status),
          said: (row) => row.sentAt,
          source: (row) => (row.conversationId ? `${row.conversationId}, turn ${row.turn}` : 'asserted'),
          text: memoryText,
        },
      );
    });
}

function memoryText({ speaker, text, paraphrase }: Memory): string {
  return (speaker ? `${speaker}: ${text}` : text) + (paraphrase ? ` (${paraphrase})` : '');
}

function addChanges(memories: Command): void {
  clientCommand(memories, 'add <user> <text>', {
    summary: 'Assert a memory',
    examples: ['memories add alice "I am allergic to peanuts."'],
  })
    .option(...conversationOption)
    .action(async (userId: string, text: string, options: AddOptions) => {
      const added = await connect(options).addMemory({ userId, text, conversationId: options.conversation });
      report(options, added, () => `Remembered as ${added.memoryId}.`);
    });

  clientCommand(memories, 'correct <user> <memory> <text>', {
    summary: 'Assert a memory that supersedes another',
    examples: ['memories correct alice MEMORY_ID "I live in Lyon."'],
  })
    .option(...conversationOption)
    .action(async (userId: string, supersedes: string, text: string, options: AddOptions) => {
      const request = { userId, text, supersedes, conversationId: options.conversation };
      const added = await connect(options).addMemory(request);
      report(options, added, () => `Remembered as ${added.memoryId}, which supersedes ${supersedes}.`);
    });

  clientCommand(memories, 'forget <user> <memory>', {
    summary: 'Forget a memory',
    details: 'Its source message stays. To erase the text itself, use "turnlog redact --user".',
    examples: ['memories forget alice MEMORY_ID'],
  }).action(async (userId: string, memoryId: string, options: ClientOptions) => {
    const forgotten = await connect(options).forgetMemory({ userId, memoryId });
    report(options, forgotten, () => `Forgot ${forgotten.memoryId}.`);
  });
}

function addReceipts(memories: Command): void {
  clientCommand(memories, 'receipts <user> <memory>', {
    summary: 'List the recorded prompts that carried a memory',
    details: '"turnlog replay" prints one.',
    examples: ['memories receipts alice MEMORY_ID'],
  }).action(async (userId: string, memoryId: string, options: ClientOptions) => {
    const rows = await collect(connect(options).all('listMemoryReceipts', { userId, memoryId }));
    const list = { name: 'receipts', rows, ifEmpty: 'No recorded prompt carried it.' };
    reportList(options, list, {
      conversation: (row) => row.conversationId,
      receipt: (row) => row.receiptId,
      recorded: (row) => row.recordedAt,
    });
  });
}
