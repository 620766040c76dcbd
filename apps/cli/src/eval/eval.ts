import { type Command, Option } from 'commander';
import { usageError } from '../terminal/exit.js';
import { localCommand, positiveNumber, repeated, wholeNumber } from '../terminal/command.js';
import {
  benchmarkList,
  budgetList,
  type EvalOptions,
  queryChoices,
  settingsJson,
  share,
  strategyList,
} from './options.js';
import { providers } from './questions/providers.js';
import { holdsSuiteData } from './suite/data-files.js';
import { benchmarkNames } from './suite/names.js';

/** The suite sets these itself, or has no use for them. */
const notForSuite = [
  'budget',
  'query',
  'threshold',
  'filler',
  'fillerTurns',
  'evidence',
  'replay',
  'userMemory',
  'model',
  'provider',
  'baseUrl',
  'judge',
  'answerThreshold',
];

export function addEvalCommand(program: Command): void {
  localCommand(program, 'eval <files...>', {
    summary: 'Measure what the prompts of your conversations keep',
    details:
      'Cases with questions are scored by how often their facts reach the prompt. Plain conversations, in any format ' +
      'of "turnlog import", are replayed step by step, for prefix reuse, broken prompts and the files that an agent ' +
      'still sees. It starts a server of its own on a temporary database, with your TURNLOG_SUMMARIZER and TURNLOG_EMBEDDER ' +
      'settings. The key for --model is read from TURNLOG_EVAL_API_KEY. Exits with 1 if a row is below a threshold.',
    examples: [
      'eval my-chats.jsonl --strategy hybrid --budget 16000 --prompts prompts/',
      'eval cases.jsonl --budget 1000,4000',
      'eval cases.jsonl --strategy hybrid --query on --threshold 85%',
      'eval cases.jsonl --model llama3.2 --base-url http://localhost:11434/v1',
      'eval --suite data/ --only locomo,agent',
    ],
  })
    .option('--budget <tokens>', 'one or more, with commas (default: 4000)', budgetList)
    .option('--strategy <names>', 'one or more, with commas (default: all)', strategyList)
    .addOption(
      new Option('--query <when>', 'send the question, or the latest message, as the query')
        .choices(Object.keys(queryChoices))
        .default('both'),
    )
    .option('--threshold <share>', 'fail if facts reach the prompt less often, in any row', share)
    .option('--settings <json>', "the conversations' settings", settingsJson)
    .option(
      '--filler <file>',
      'chats to put after a preference or a rule (default: small talk); repeatable',
      repeated,
    )
    .option(
      '--filler-turns <n>',
      'how many turns follow a preference (default: 300) or a rule (995)',
      wholeNumber,
    )
    .addOption(
      new Option('--evidence <match>', 'count evidence only in one piece, or also as scattered sentences')
        .choices(['whole', 'sentences'])
        .default('whole'),
    )
    .option('--replay', 'also replay the conversations that have questions')
    .addOption(
      new Option(
        '--user-memory',
        'make each session a conversation of one user, and ask each question in a new one',
      ).conflicts('replay'),
    )
    .addOption(
      new Option('--suite', 'run the benchmarks of the manual, on the data in these folders').conflicts(
        notForSuite,
      ),
    )
    .option('--only <names>', `some of the suite, with commas: ${benchmarkNames.join(', ')}`, benchmarkList)
    .option('--limit <n>', 'use only the first n cases; in the suite, a sample of n', positiveNumber)
    .option('--misses', 'list each question and each file that was missed')
    .option('--prompts <folder>', 'write the prompts there as text, to read them as the model would')
    .option('--model <name>', 'also ask this model the questions, and grade its replies')
    .addOption(new Option('--provider <name>', "the model's API").choices(providers).default('openai'))
    .option('--base-url <url>', "where the model is served (default: the provider's own API)")
    .option('--judge <name>', 'the model that grades (default: --model)')
    .option('--answer-threshold <share>', 'fail if replies are right less often, in any row', share)
    .option('--concurrency <n>', 'questions at a time', positiveNumber, 4)
    .option('--url <url>', 'use this server instead; what is put there is deleted again')
    .action(async (files: string[], options: EvalOptions, command: Command) => {
      const fitsSuite = notForSuite.every((name) => command.getOptionValueSource(name) !== 'cli');
      if (options.suite || (fitsSuite && holdsSuiteData(files))) {
        const { runSuite } = await import('./run-suite.js');
        return runSuite(files, options);
      }
      if (options.only) throw usageError('--only needs --suite.');
      const { runEval } = await import('./run-eval.js');
      return runEval(files, options);
    });
}
