import { type Command, Option } from 'commander';
import { type ClientOptions, clientCommand, connect } from '../terminal/command.js';
import { failUnless } from '../terminal/exit.js';
import { note, report, withProgress } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { count, oneLine } from '../terminal/text.js';
import type { FileImport, ImportChoices } from './import-files.js';

const shownConversations = 20;

export function addImportCommand(program: Command): void {
  clientCommand(program, 'import <files...>', {
    summary: 'Import chat exports, logs and data sets',
    details:
      'It reads the exports of ChatGPT, Claude.ai, Open WebUI, LibreChat and Google AI Studio, the logs of Claude Code ' +
      'and Codex, ShareGPT, fine-tuning JSONL and lists of messages, ' +
      'from a file, a zip, a folder or "-". Running it again adds only what is missing. ' +
      'Exits with 1 if a record was skipped.',
    examples: [
      'import chatgpt-export.zip --user u-42 --user-memory',
      'import train.jsonl --prefix train/ --json',
    ],
  })
    .option('--user <id>', 'the owner of the conversations that name none')
    .option('--user-memory', "turn user memory on for them, so that their owner's other chats draw on them")
    .option('--prefix <text>', 'put this before every id, to keep files with the same ids apart')
    .addOption(new Option('--id <id>', 'the id for a file of one conversation').conflicts('prefix'))
    .action(async (files: string[], options: ClientOptions & ImportChoices) => {
      const { FileImport } = await import('./import-files.js');
      const run = new FileImport(connect(options), options);
      try {
        await withProgress('Importing', (update) => {
          const timer = setInterval(() => update(progressOf(run)), 100);
          return run.run(files).finally(() => clearInterval(timer));
        });
      } catch (error) {
        const done = run.conversations.length;
        if (done > 0 && !options.json)
          note(`Stopped after ${count(done, 'conversation')}. Run it again to resume.`);
        throw error;
      }
      const { conversations, skipped, leftOut } = run;
      if (run.ownerless > 0 && !options.json)
        note(`${count(run.ownerless, 'record')} named no user, and user memory needs one. Give --user.`);
      failUnless(skipped.length === 0);
      report(options, { conversations, skipped, leftOut: Object.fromEntries(leftOut.counts) }, () =>
        describe(run),
      );
    });
}

function progressOf({ bytes, conversations, skipped }: FileImport): string {
  const megabytes = (amount: number): string => (amount / 1e6).toFixed(1);
  const total = bytes.total >= bytes.read ? ` of ${megabytes(bytes.total)}` : '';
  const done = count(conversations.length, 'conversation');
  return `${megabytes(bytes.read)}${total} MB read, ${done} in, ${skipped.length} skipped`;
}

function describe({ conversations, skipped, leftOut }: FileImport): string {
  const lines: string[] = [];
  if (conversations.length > 0) {
    lines.push(
      table(conversations.slice(0, shownConversations), {
        conversation: ({ conversationId }) => conversationId,
        turns: ({ turns }) => turns,
        messages: ({ messages }) => messages,
        new: ({ added }) => added,
      }),
    );
    const unshown = conversations.length - shownConversations;
    lines.push(unshown > 0 ? `… and ${unshown} more, which --json lists.\n` : '');
  }
  for (const { file, place, conversationId, reason } of skipped) {
    lines.push(
      oneLine(`Skipped ${file}, ${place}${conversationId ? ` (${conversationId})` : ''}: ${reason}`),
    );
  }
  const omissions = Array.from(leftOut.counts, ([what, amount]) => `${what} (${amount})`);
  if (omissions.length > 0) lines.push(oneLine(`Left out: ${omissions.join(', ')}.`));
  const added = conversations.reduce((sum, conversation) => sum + conversation.added, 0);
  const totals = [count(conversations.length, 'conversation'), count(added, 'new message')];
  return [...lines, `${totals.join(', ')}, ${skipped.length} skipped.`].join('\n');
}
