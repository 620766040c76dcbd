import type { Command } from 'commander';
import { type Answer, type ConversationHandle, type Item, TurnlogError } from '#client';
import { instant, timeOf } from '#contracts';
import { messageText } from '../conversations/message-text.js';
import { promptText } from '../conversations/prompt-text.js';
import { clientCommand, type ClientOptions, collect, connect, positiveNumber } from '../terminal/command.js';
import { usageError } from '../terminal/exit.js';
import { print, report } from '../terminal/output.js';
import { table } from '../terminal/table.js';

interface ReceiptsOptions extends ClientOptions {
  readonly summary?: string;
  readonly summaryRevision?: number;
  readonly since?: string;
  readonly until?: string;
}

const lookBackMinutes = [1, 60, 24 * 60, 30 * 24 * 60, undefined];

export function addReplayCommands(program: Command): void {
  clientCommand(program, 'receipts <conversation>', {
    summary: 'List recorded prompts',
    examples: ['receipts chat-42 --since 2026-03-01', 'receipts chat-42 --summary SUMMARY_ID'],
  })
    .option('--summary <id>', 'only those that carried this summary')
    .option('--summary-revision <n>', 'and this revision of it', positiveNumber)
    .option('--since <time>', 'only those at or after this ISO 8601 time')
    .option('--until <time>', 'only those at or before it')
    .action(async (conversationId: string, options: ReceiptsOptions) => {
      const { summary: summaryId, summaryRevision, since, until } = options;
      const receipts = await collect(
        connect(options).all('listReceipts', { conversationId, summaryId, summaryRevision, since, until }),
      );
      report(options, { receipts }, () =>
        table(
          receipts,
          {
            receipt: (row) => row.receiptId,
            recorded: (row) => row.recordedAt,
            actor: (row) => row.actor,
            strategy: (row) => row.strategy,
            tokens: (row) => row.tokens,
            budget: (row) => row.budget,
          },
          'No recorded prompts.',
        ),
      );
    });

  clientCommand(program, 'replay <conversation> [receipt]', {
    summary: 'Print a recorded prompt again, with its replies',
    details: 'Without a receipt or a time, it is the latest.',
    examples: ['replay chat-42 RECEIPT_ID', 'replay chat-42 --at 2026-03-01T09:30Z'],
  })
    .option('--at <time>', 'the last one at or before this ISO 8601 time')
    .action(
      async (conversationId: string, named: string | undefined, options: ClientOptions & { at?: string }) => {
        if (named !== undefined && options.at !== undefined)
          throw usageError('Give a receipt or --at, not both.');
        const turnlog = connect(options);
        const receiptId = named ?? (await lastReceiptId(turnlog.conversation(conversationId), options.at));
        const [json = ''] = await collect(turnlog.raw('getReceipt', { conversationId, receiptId }));
        print(options.json ? json : replayText(JSON.parse(json) as Answer<'getReceipt'>));
      },
    );
}

/** Receipts are listed oldest first, so this looks back in widening spans instead of reading them all. */
async function lastReceiptId(chat: ConversationHandle, until: string | undefined): Promise<string> {
  const end = until === undefined ? Date.now() : instant.safeParse(until).data;
  if (end === undefined) throw usageError('--at: expected an ISO 8601 time, such as 2026-03-01T09:30:00Z.');
  for (const minutes of lookBackMinutes) {
    const since = minutes === undefined ? undefined : timeOf(Math.max(0, end - minutes * 60_000));
    let last: Item<'listReceipts'> | undefined;
    for await (const receipt of chat.all('listReceipts', { since, until })) last = receipt;
    if (last?.receiptId) return last.receiptId;
  }
  throw new TurnlogError(
    'not_found',
    `No prompt was recorded${until ? ` at or before ${timeOf(end)}` : ''}.`,
  );
}

function replayText(replay: Answer<'getReceipt'>): string {
  const replies = replay.replies.map(({ message, model }) => messageText(message, ['reply', model]));
  const verdict = replay.exact
    ? 'Exact: this is the prompt that was answered.'
    : 'Not exact: some of it has been erased since.';
  return [promptText(replay), ...replies, verdict].join('\n\n');
}
