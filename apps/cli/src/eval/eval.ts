import { type Command, Option } from 'commander';
import { localCommand, positiveNumber, repeated, wholeNumber } from '../terminal/command.js';
import {
  budgetList,
  type EvalOptions,
  providers,
  queryChoices,
  settingsJson,
  share,
  strategyList,
} from './options.js';

export function addEvalCommand(program: Command): void {
  localCommand(program, 'eval <files...>', {
    summary: 'Measure how often known facts reach the prompt',
    details:
      'It starts a server of its own on a temporary database, with your TURNLOG_SUMMARIZER and TURNLOG_EMBEDDER ' +
      'settings. The key for --model is read from TURNLOG_EVAL_API_KEY. Exits with 1 if a row is below a threshold.',
    examples: [
      'eval cases.jsonl --budget 1000,4000',
      'eval cases.jsonl --strategy hybrid --query on --threshold 85%',
      'eval cases.jsonl --model llama3.2 --base-url http://localhost:11434/v1',
    ],
  })
    .option('--budget <tokens>', 'one or more, with commas (default: 4000)', budgetList)
    .option('--strategy <names>', 'one or more, with commas (default: all)', strategyList)
    .addOption(
      new Option('--query <when>', 'send the question as the query')
        .choices(Object.keys(queryChoices))
        .default('both'),
    )
    .option('--threshold <share>', 'fail if facts reach the prompt less often, in any row', share)
    .option('--settings <json>', "the conversations' settings", settingsJson)
    .option('--filler <file>', 'chats to put after a preference (default: small talk); repeatable', repeated)
    .option('--filler-turns <n>', 'how many turns follow a preference', wholeNumber, 300)
    .option('--limit <n>', 'use only the first so many cases', positiveNumber)
    .option('--misses', 'list each question that was missed')
    .option('--model <name>', 'also ask this model the questions, and grade its replies')
    .addOption(new Option('--provider <name>', "the model's API").choices(providers).default('openai'))
    .option('--base-url <url>', "where the model is served (default: the provider's own API)")
    .option('--judge <name>', 'the model that grades (default: --model)')
    .option('--answer-threshold <share>', 'fail if replies are right less often, in any row', share)
    .option('--concurrency <n>', 'questions at a time', positiveNumber, 4)
    .option('--url <url>', 'use this server instead; what is put there is deleted again')
    .action(async (files: string[], options: EvalOptions) => {
      const { runEval } = await import('./run-eval.js');
      await runEval(files, options);
    });
}
