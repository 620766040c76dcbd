import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Answer } from '#client';
import { describeErased } from '#contracts';
import { clientCommand, type ClientOptions, connect, wholeNumber } from '../terminal/command.js';
import { confirm, type ConfirmOptions, yesOption } from '../terminal/confirm.js';
import { usageError } from '../terminal/exit.js';
import { report, withProgress } from '../terminal/output.js';
import { fields, table } from '../terminal/table.js';
import { count, excerpt } from '../terminal/text.js';
import { eraseUser } from './erase-user.js';

interface RedactOptions extends ClientOptions, ConfirmOptions {
  readonly user?: boolean;
  readonly reason: string;
  readonly turns?: number[];
  readonly text?: string;
  readonly loose?: boolean;
  readonly expectedHistoryRevision?: number;
}

const maxTurns = 100_000;
/** An erasure is acknowledged only once its keys are gone from the disk, which a backup can hold up. */
const noTimeout = { timeoutMs: Infinity };

export function addEraseCommands(program: Command): void {
  clientCommand(program, 'redact <id>', {
    summary: "Erase whole turns, or a text in a conversation or in all of a user's",
    details: 'It also reaches the copies of those messages in forks, and in the source of a fork.',
    examples: [
      'redact chat-42 --text "4111 1111 1111 1111" --loose --reason "Card number"',
      'redact chat-42 --turns 3,7-9 --reason "Asked to forget" --yes',
      'redact --user alice --text "12 Elm Street" --loose --reason "Asked to forget"',
    ],
  })
    .addOption(
      new Option('--user', 'the id is that of a user, whose memories are covered too').conflicts([
        'turns',
        'expectedHistoryRevision',
      ]),
    )
    .addOption(
      new Option('--turns <list>', 'turns and ranges, as in 3,7-9; 0 is the instructions')
        .argParser(turnList)
        .conflicts('text'),
    )
    .option('--text <text>', 'the text to erase', onlyOnce)
    .addOption(
      new Option('--loose', 'match the text whatever its case, Unicode form, spaces and dashes').conflicts(
        'turns',
      ),
    )
    .requiredOption(
      '--reason <text>',
      'why, for the audit trail; words of the erased text are masked in it (required)',
    )
    .option('--expected-history-revision <n>', 'refuse unless the history is at this revision', wholeNumber)
    .option(...yesOption)
    .action((id: string, options: RedactOptions) => (options.user ? redactUser : redact)(id, options));

  clientCommand(program, 'delete <id>', {
    summary: "Erase a conversation, or all of a user's",
    examples: ['delete chat-42', 'delete --user alice --yes'],
  })
    .option('--user', 'the id is that of a user')
    .option(...yesOption)
    .action(async (id: string, options: ClientOptions & ConfirmOptions & { user?: boolean }) => {
      const turnlog = connect(options);
      const what = options.user ? 'every conversation and memory of the user' : 'the conversation';
      await confirm(options, `Erase ${what} "${id}"?`);
      if (options.user) {
        const erasure = await withProgress('Erasing', (update) =>
          eraseUser(turnlog, id, ({ erased, conversations, erasureId }) =>
            update(`${erased} of ${conversations} conversations (${erasureId})`),
          ),
        );
        const erased = count(erasure.erased, 'conversation');
        return report(options, erasure, () => `Erased ${erased}.\nErasure id: ${erasure.erasureId}`);
      }
      const answer = await withProgress('Erasing', () =>
        turnlog.deleteConversation({ conversationId: id }, noTimeout),
      );
      report(options, answer, () =>
        answer.deleted ? 'Erased the conversation.' : 'There is no such conversation.',
      );
    });
}

async function redact(conversationId: string, options: RedactOptions): Promise<void> {
  const { reason, turns, text, loose, expectedHistoryRevision } = options;
  if (turns === undefined && text === undefined)
    throw usageError('Say what to erase, with --turns or --text.');
  await confirm(options, `Erase ${targetText(options)} from the conversation "${conversationId}"?`);
  const request = { conversationId, reason, turns, text, loose, expectedHistoryRevision };
  const answer = await withProgress('Erasing', () => connect(options).redact(request, noTimeout));
  report(options, answer, () => redactedText(answer, options));
}

async function redactUser(userId: string, options: RedactOptions): Promise<void> {
  const { reason, text, loose } = options;
  if (text === undefined) throw usageError('Say what to erase, with --text.');
  await confirm(
    options,
    `Erase ${targetText(options)} from every conversation and memory of the user "${userId}"?`,
  );
  const request = { userId, reason, text, loose };
  const answer = await withProgress('Erasing', () => connect(options).redactUser(request, noTimeout));
  report(options, answer, () => redactedUserText(answer, options));
}

function targetText({ turns, text = '', loose }: RedactOptions): string {
  return turns
    ? `${count(turns.length, 'turn')} (${excerpt(turns.join(', '))})`
    : `"${excerpt(text)}"${loose ? ', however it is spelled,' : ''}`;
}

function erasedText(erased: Answer<'redact'>['erased'], { turns, loose }: Partial<RedactOptions>): string {
  const hint = turns || loose ? '' : ' To ignore case, spaces and dashes, add --loose.';
  return (
    describeErased(erased) ??
    `nothing: ${turns ? 'those turns hold no text.' : 'the text was not found.'}${hint}`
  );
}

export function redactedUserText(
  { erased, conversations }: Answer<'redactUser'>,
  options: Partial<RedactOptions> = {},
): string {
  const total = fields({ Erased: erasedText(erased, options) });
  if (conversations.length === 0) return total;
  const places = table(conversations, {
    conversation: (row) => row.conversationId,
    'redacted turns': (row) => row.redactedTurns.join(', '),
    'invalidated summaries': (row) => row.invalidated.length,
  });
  return `${total}\n${places}`;
}

function redactedText(answer: Answer<'redact'>, options: RedactOptions): string {
  return fields({
    Erased: erasedText(answer.erased, options),
    'Redacted turns': answer.redactedTurns.join(', ') || 'none',
    Invalidated: count(answer.invalidated.length, 'summary', 'summaries'),
    'History revision': answer.historyRevision,
  });
}

/** A second --text would silently replace the first, and leave that text unerased. */
function onlyOnce(text: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw usageError('Give --text once. Run the command again for another text.');
  return text;
}

function turnList(text: string, earlier: number[] = []): number[] {
  const turns = new Set(earlier);
  for (const piece of text.split(',')) {
    const range = /^(\d{1,9})(?: *- *(\d{1,9}))?$/.exec(piece.trim());
    const [first, last] = [Number(range?.[1]), Number(range?.[2] ?? range?.[1])];
    if (!(first <= last)) throw new InvalidArgumentError('Expected turns and rising ranges, as in 3,7-9.');
    if (turns.size + last - first >= maxTurns)
      throw new InvalidArgumentError(`At most ${count(maxTurns, 'turn')} at a time.`);
    for (let turn = first; turn <= last; turn++) turns.add(turn);
  }
  return [...turns];
}
