import { type Command, Option } from 'commander';
import type { Format, Prompt } from '#client';
import { collect, strategies, type Strategy } from '#contracts';
import { parseExact } from '#readable';
import {
  clientCommand,
  type ClientOptions,
  connect,
  formatOption,
  positiveNumber,
  wholeNumber,
} from '../terminal/command.js';
import { print } from '../terminal/output.js';
import { promptText } from './prompt-text.js';

interface PromptOptions extends ClientOptions {
  readonly budget?: number;
  readonly strategy?: Strategy;
  readonly keepTurns?: number;
  readonly query?: string;
  readonly recallTokens?: number;
  readonly format?: Format;
  readonly model?: string;
  readonly record?: boolean;
}

export function addPromptCommand(program: Command): void {
  clientCommand(program, 'prompt <conversation>', {
    summary: 'Print the next prompt, with its receipt',
    examples: ['prompt chat-42 --budget 2000', 'prompt chat-42 --budget 8000 --format anthropic --json'],
  })
    .option('--budget <tokens>', 'input tokens; required unless the settings hold a budget', positiveNumber)
    .addOption(new Option('--strategy <name>', 'how to fit the history').choices(strategies))
    .option('--keep-turns <n>', 'how many recent turns stay verbatim', positiveNumber)
    .option('--query <text>', 'recall old messages that match this')
    .option('--recall-tokens <n>', 'the most that recall may use', wholeNumber)
    .addOption(formatOption('the format of the prompt (default: openai)'))
    .option('--model <name>', 'selects the token counter')
    .option('--record', 'keep the receipt, as for a prompt that a model will see')
    .action(async (conversationId: string, options: PromptOptions) => {
      const { budget, strategy, keepTurns, query, recallTokens, format, model, record = false } = options;
      const request = {
        conversationId,
        budget,
        strategy,
        keepTurns,
        query,
        recallTokens,
        format,
        model,
        record,
      };
      const [json = ''] = await collect(connect(options).raw('buildContext', request));
      print(options.json ? json : promptText(parseExact(json) as Prompt));
    });
}
