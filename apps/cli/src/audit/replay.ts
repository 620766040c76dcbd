import type { Command } from 'commander';
import { type Answer, type ConversationHandle, TurnlogError } from '#client';
import { collect, instant, timeOf } from '#contracts';
import { parseExact } from '#readable';
import { messageText } from '../conversations/message-text.js';
import { promptText } from '../conversations/prompt-text.js';
import { clientCommand, type ClientOptions, connect, positiveNumber } from '../terminal/command.js';
import { usageError } from '../terminal/exit.js';
import { print, reportList } from '../terminal/output.js';

interface ReceiptsOptions extends ClientOptions {
  readonly summary?: string;
  readonly summaryRevision?: number;
  readonly since?: string;
  readonly until?: string;
}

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
      const list = { name: 'receipts', rows: receipts, ifEmpty: 'No recorded prompts.' };
      reportList(options, list, {
        receipt: (row) => row.receiptId,
        recorded: (row) => row.recordedAt,
        actor: (row) => row.actor,
        strategy: (row) => row.strategy,
        tokens: (row) => row.tokens,
        budget: (row) => row.budget,
      });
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
        print(options.json ? json : replayText(parseExact(json) as Answer<'getReceipt'>));
      },
    );
}

async function lastReceiptId(chat: ConversationHandle, until: string | undefined): Promise<string> {
  const end = instant.optional().safeParse(until);
  if (!end.success) throw usageError('--at: expected an ISO 8601 time, such as 2026-03-01T09:30:00Z.');
  const { receipts } = await chat.listReceipts({ until, newestFirst: true, limit: 1 });
  if (receipts[0]?.receiptId) return receipts[0].receiptId;
  const when = end.data === undefined ? '' : ` at or before ${timeOf(end.data)}`;
  throw new TurnlogError('not_found', `No prompt was recorded${when}.`);
}

function replayText(replay: Answer<'getReceipt'>): string {
  const replies = replay.replies.map(({ message, model }) => messageText(message, ['reply', model]));
  const verdict = replay.exact
    ? 'Exact: this is the prompt that was answered.'
    : 'Not exact: some of it has been erased since.';
  return [promptText(replay), ...replies, verdict].join('\n\n');
}
