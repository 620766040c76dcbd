import { type Command, Option } from 'commander';
import { clientCommand, type ClientOptions, connect, wholeNumber } from '../terminal/command.js';
import { report } from '../terminal/output.js';
import { oneLine } from '../terminal/text.js';

interface ForkOptions extends ClientOptions {
  readonly toTurn?: number;
  readonly toMessage?: string;
}

export function addForkCommand(program: Command): void {
  clientCommand(program, 'fork <conversation> <new-id>', {
    summary: 'Copy the history up to a point into a new conversation',
    examples: ['fork chat-42 chat-42b', 'fork chat-42 chat-42b --to-turn 3'],
  })
    .option('--to-turn <turn>', 'the last turn to copy (default: the latest)', wholeNumber)
    .addOption(new Option('--to-message <id>', 'the last message to copy').conflicts('toTurn'))
    .action(async (conversationId: string, forkId: string, options: ForkOptions) => {
      const request = { conversationId, forkId, toTurn: options.toTurn, toMessageId: options.toMessage };
      const fork = await connect(options).forkConversation(request, { timeoutMs: Infinity });
      report(options, fork, () =>
        oneLine(`Forked "${conversationId}" at turn ${fork.lastTurn} into "${fork.conversationId}".`),
      );
    });
}
