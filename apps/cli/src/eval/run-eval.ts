import type { Turnlog } from '#client';
import { strategies } from '#contracts';
import { connect } from '../terminal/command.js';
import { failUnless, usageError } from '../terminal/exit.js';
import { report, withProgress } from '../terminal/output.js';
import { stopSignal } from '../terminal/stop-signal.js';
import { withTemporaryServer } from '../terminal/temporary.js';
import { type Case, readCases } from './cases.js';
import { describeScores, shortfallsOf } from './describe-scores.js';
import { evaluate, type Evaluation } from './evaluate.js';
import { Examiner } from './examiner.js';
import { Filler, readFiller, smallTalk } from './filler.js';
import { Model } from './model.js';
import { type EvalOptions, queryChoices } from './options.js';
import type { Score, Setup } from './scores.js';

export async function runEval(files: readonly string[], options: EvalOptions): Promise<void> {
  const cases = (await readCases(files)).slice(0, options.limit);
  const examiner = examinerOf(options, cases);
  const filler = new Filler(
    options.filler ? await readFiller(options.filler) : smallTalk(),
    options.fillerTurns,
  );
  const { settings, concurrency } = options;
  const setups = setupsOf(options);

  // From here on, Ctrl-C does not exit until the conversation and the temporary database are removed.
  const stop = new AbortController();
  void stopSignal().then(() => stop.abort(new Error('Stopped before the end.')));
  const evaluation = { cases, setups, filler, settings, examiner, concurrency, signal: stop.signal };
  const running =
    options.url === undefined
      ? withTemporaryServer('eval', testedVariables(), (turnlog) => run(turnlog, evaluation))
      : run(connect(options), evaluation);
  // After a failure, calls to the model may still be under way.
  const scores = await running.finally(() => stop.abort());

  const shortfalls = shortfallsOf(scores, options);
  failUnless(shortfalls.length === 0);
  const results = scores.map((score) => ({ ...score, misses: options.misses ? score.misses : undefined }));
  report(options, { ok: shortfalls.length === 0, cases: cases.length, results, shortfalls }, () =>
    describeScores(scores, options),
  );
}

function setupsOf({ strategy: named, budget: budgets = [4000], query: when }: EvalOptions): Setup[] {
  return budgets.flatMap((budget) =>
    (named ?? strategies).flatMap((strategy) =>
      queryChoices[when].map((query) => ({ strategy, budget, query })),
    ),
  );
}

function examinerOf(options: EvalOptions, cases: readonly Case[]): Examiner | undefined {
  const { model, judge, provider, baseUrl, answerThreshold } = options;
  if (model === undefined) {
    if ((judge ?? baseUrl ?? answerThreshold) === undefined) return undefined;
    throw usageError('--judge, --base-url and --answer-threshold need --model.');
  }
  if (!cases.some(({ questions }) => questions.some(({ expected }) => expected))) {
    throw usageError('--model: no question has an `answer` to grade a reply against.');
  }
  const apiKey = process.env.TURNLOG_EVAL_API_KEY?.trim() ?? '';
  return new Examiner(new Model(provider, { baseUrl, apiKey }), { answerer: model, judge: judge ?? model });
}

function run(turnlog: Turnlog, evaluation: Evaluation): Promise<Score[]> {
  const { cases, setups } = evaluation;
  const total = setups.length * cases.reduce((sum, { questions }) => sum + questions.length, 0);
  return withProgress('Evaluating', (update) =>
    evaluate(turnlog, evaluation, (done) => update(`${done} of ${total} questions`)),
  );
}

/** The summarizer and the embedder are what is tested, so their settings are the user's. */
function testedVariables(): NodeJS.ProcessEnv {
  const isTested = ([name]: [string, unknown]): boolean => /^TURNLOG_(?:SUMMARIZER|EMBEDDER)/.test(name);
  return Object.fromEntries(Object.entries(process.env).filter(isTested));
}
