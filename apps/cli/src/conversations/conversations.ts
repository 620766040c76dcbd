import type { Command } from 'commander';
import type { Answer } from '#client';
import { writeJson } from '#contracts';
import { clientCommand, type ClientOptions, connect, positiveNumber } from '../terminal/command.js';
import { report } from '../terminal/output.js';
import { reportPagedList } from '../terminal/paged-list.js';
import { fields } from '../terminal/table.js';
import { excerpt } from '../terminal/text.js';
import { settingTexts } from './settings.js';

interface ListOptions extends ClientOptions {
  readonly user?: string;
  readonly since?: string;
  readonly until?: string;
  readonly limit?: number;
}

export function addConversationsCommand(program: Command): void {
  clientCommand(program, 'conversations', {
    summary: 'List conversations, newest first',
    examples: ['conversations --limit 20', 'conversations --user alice --since 2026-03-01'],
  })
    .alias('list')
    .option('--user <id>', 'only those of this user')
    .option('--since <time>', 'only those last changed at or after this ISO 8601 time')
    .option('--until <time>', 'only those last changed at or before it')
    .option('--limit <n>', 'at most this many (default: all)', positiveNumber)
    .action(async (options: ListOptions) => {
      const { user: userId, since, until } = options;
      await reportPagedList(
        options,
        {
          name: 'conversations',
          ifEmpty: 'No conversations.',
          read: (limit) => connect(options).all('listConversations', { userId, since, until, limit }),
        },
        {
          conversation: (row) => row.conversationId,
          user: (row) => row.userId,
          turns: (row) => row.lastTurn,
          tokens: (row) => row.tokens,
          updated: (row) => row.updatedAt,
        },
      );
    });
}

export function addShowCommand(program: Command): void {
  clientCommand(program, 'show <conversation>', {
    summary: "Show a conversation's size, revisions and settings",
    examples: ['show chat-42'],
  }).action(async (conversationId: string, options: ClientOptions) => {
    const conversation = await connect(options).getConversation({ conversationId });
    report(options, conversation, () =>
      fields({
        Conversation: conversation.conversationId,
        User: conversation.userId,
        'Forked from': forkedFromText(conversation),
        'Last turn': conversation.lastTurn,
        Tokens: conversation.tokens,
        Revision: conversation.revision,
        'History revision': conversation.historyRevision,
        Created: conversation.createdAt,
        Updated: conversation.updatedAt,
        Instructions: excerpt(conversation.instructions ?? '', 400),
        Metadata: conversation.metadata && writeJson(conversation.metadata),
        Settings: Object.entries(settingTexts(conversation.settings))
          .map(([name, value]) => `${name}=${value}`)
          .join(' '),
        'Summarizer failure': conversation.failures.at(-1)?.detail,
      }),
    );
  });
}

function forkedFromText({ forkedFrom }: Answer<'getConversation'>): string | undefined {
  if (!forkedFrom) return undefined;
  const { conversationId = 'a deleted conversation', turn, messageId } = forkedFrom;
  return `${conversationId}, at turn ${turn}${messageId ? ` (${messageId})` : ''}`;
}
