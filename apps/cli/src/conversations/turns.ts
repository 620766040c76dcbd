import { type Command, Option } from 'commander';
import { type Format, type Item, lastTurns } from '#client';
import { collect } from '#contracts';
import {
  clientCommand,
  type ClientOptions,
  connect,
  formatOption,
  type PastOptions,
  positiveNumber,
  wholeNumber,
  withPastOptions,
} from '../terminal/command.js';
import { usageError } from '../terminal/exit.js';
import { print, printJson, report } from '../terminal/output.js';
import { count, indent } from '../terminal/text.js';
import { messageText } from './message-text.js';

interface TurnsOptions extends ClientOptions, PastOptions {
  readonly from?: number;
  readonly to?: number;
  readonly last?: number;
  readonly format?: Format;
}

interface AppendOptions extends ClientOptions {
  readonly role: string;
  readonly user?: string;
  readonly userMemory?: boolean;
}

export function addTurnsCommand(program: Command): void {
  const command = clientCommand(program, 'turns <conversation>', {
    summary: 'Show turns, as they are or as they were',
    examples: ['turns chat-42 --last 5', 'turns chat-42 --from 1 --to 3 --at 2026-03-01T09:30Z'],
  })
    .option('--from <turn>', 'the first turn', wholeNumber)
    .option('--to <turn>', 'the last turn', wholeNumber)
    .addOption(
      new Option('--last <n>', 'only the newest n turns')
        .argParser(positiveNumber)
        .conflicts(['from', 'to', 'at', 'atRevision']),
    )
    .addOption(formatOption('convert the messages (default: as they were sent)'));

  withPastOptions(command).action(async (conversationId: string, options: TurnsOptions) => {
    const { from, to, last, format, at, atRevision } = options;
    const chat = connect(options).conversation(conversationId);
    const turns = last
      ? (await lastTurns(chat, { count: last, format })).turns
      : chat.all('listTurns', { from, to, format, at, atRevision });
    if (options.json) return printJson({ turns: Array.isArray(turns) ? turns : await collect(turns) });
    let shown = 0;
    for await (const turn of turns) print((shown++ > 0 ? '\n' : '') + turnText(turn));
    if (shown === 0) print('No turns.');
  });
}

function turnText({ turn, messages, erased }: Item<'listTurns'>): string {
  const texts = messages.map(({ message, tokens, sentAt, finish, masked }) =>
    indent(
      messageText(message, [
        sentAt,
        count(tokens, 'token'),
        finish !== 'complete' && finish,
        masked && 'partly redacted',
      ]),
    ),
  );
  return [`Turn ${turn}${erased ? ' (erased)' : ''}`, ...texts].join('\n');
}

export function addAppendCommand(program: Command): void {
  clientCommand(program, 'append <conversation> <text>', {
    summary: 'Append one text message',
    details: 'The first message creates the conversation.',
    examples: [
      'append chat-42 "Deploy to staging."',
      'append chat-42 "Done." --role assistant',
      'append chat-43 "I am vegan." --user alice --user-memory',
    ],
  })
    .addOption(
      new Option('--role <role>', 'who says it').choices(['user', 'assistant', 'system']).default('user'),
    )
    .option('--user <id>', 'the user who owns the conversation')
    .option('--user-memory', "share memories with that user's other conversations; needs --user")
    .action(async (conversationId: string, content: string, options: AppendOptions) => {
      const { role, user: userId, userMemory } = options;
      if (userMemory && userId === undefined) throw usageError('--user-memory needs --user.');
      const chat = connect(options).conversation(conversationId);
      const messages = [{ role, content }];
      const appended = await chat.appendMessages({ messages, userId });
      if (userMemory) await chat.putConversation({ settings: { userMemory } });
      const where = appended.lastTurn === 0 ? 'the instructions' : `turn ${appended.lastTurn}`;
      report(options, appended, () => `Appended to ${where}.`);
    });
}
