import type { Command } from 'commander';
import { clientCommand, type ClientOptions, connect, positiveNumber } from '../terminal/command.js';
import { note, report } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { excerpt } from '../terminal/text.js';

export function addSearchCommand(program: Command): void {
  clientCommand(program, 'search <id> <query...>', {
    summary: "Search a conversation, or all of a user's",
    examples: ['search chat-42 production approval', 'search --user alice allergy'],
  })
    .option('--user', 'the id is that of a user')
    .option('--limit <n>', 'at most this many hits (default: 10)', positiveNumber)
    .action(
      async (id: string, words: string[], options: ClientOptions & { user?: boolean; limit?: number }) => {
        const turnlog = connect(options);
        const search = { query: words.join(' '), limit: options.limit };
        const found = await (options.user
          ? turnlog.searchUser({ userId: id, ...search })
          : turnlog.searchConversation({ conversationId: id, ...search }));
        report(options, found, () =>
          table(
            found.hits,
            {
              conversation: (hit) => hit.conversationId,
              turn: (hit) => hit.turn,
              score: (hit) => hit.score.toFixed(3),
              text: (hit) => excerpt(hit.text, 200),
            },
            'No hits.',
          ),
        );
        if (found.degraded) note('The embedder is down, so only keywords were used.');
      },
    );
}
