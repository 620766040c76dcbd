import type { Command } from 'commander';
import { collect } from '#contracts';
import { clientCommand, type ClientOptions, connect } from '../terminal/command.js';
import { reportList } from '../terminal/output.js';

interface UsageOptions extends ClientOptions {
  readonly since?: string;
  readonly until?: string;
}

export function addUsageCommand(program: Command): void {
  clientCommand(program, 'usage', {
    summary: 'Count summarizer calls, prompts and their tokens, by UTC day and model',
    details:
      "CALLS, INPUT, OUTPUT and FAILURES are the summarizer's. SENT and SAVED are the prompts' tokens.",
    examples: ['usage', 'usage --since 2026-03-01 --until 2026-03-31 --json'],
  })
    .option('--since <day>', 'from this day, as in 2026-03-01')
    .option('--until <day>', 'through this day')
    .action(async (options: UsageOptions) => {
      const { since, until } = options;
      const rows = await collect(connect(options).all('listUsage', { since, until }));
      reportList(
        options,
        { name: 'usage', rows, ifEmpty: 'No summarizer calls and no recorded prompts.' },
        {
          day: (row) => row.day,
          model: (row) => row.model ?? '(not named)',
          calls: (row) => row.summarizerCalls,
          input: (row) => row.summarizerInputTokens,
          output: (row) => row.summarizerOutputTokens,
          failures: (row) => row.summarizerFailures,
          prompts: (row) => row.prompts,
          sent: (row) => row.promptTokensSent,
          saved: (row) => row.promptTokensSaved,
        },
      );
    });
}
