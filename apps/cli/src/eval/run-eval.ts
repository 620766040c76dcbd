import { strategies } from '#contracts';
import { failUnless, usageError } from '../terminal/exit.js';
import { report } from '../terminal/output.js';
import type { Case } from './cases/case.js';
import { Filler, readFiller, smallTalk } from './cases/filler.js';
import { readCases } from './cases/read-cases.js';
import { describeReplays } from './describe-replays.js';
import { describeScores, shortfallsOf } from './describe-scores.js';
import { type EvalOptions, queryChoices } from './options.js';
import type { Setup } from './prompts/prompt.js';
import type { Run } from './prompts/scratch-conversation.js';
import { askQuestions, type Questioning } from './questions/ask-questions.js';
import { Examiner } from './questions/examiner.js';
import { Model } from './questions/model.js';
import { scoreOf } from './questions/scores.js';
import { sayContinue } from './replay/continue.js';
import { type ReplayScore, replayScoreOf } from './replay/replay-scores.js';
import { replay } from './replay/replay.js';
import { hasCalls, stepsOf } from './replay/steps.js';
import { withRun } from './with-run.js';

export async function runEval(files: readonly string[], options: EvalOptions): Promise<void> {
  const cases = await readCases(files, options.limit);
  const asked = cases.filter(({ questions }) => questions.length > 0);
  const replayed = cases.filter(
    ({ questions, history }) =>
      (options.replay || questions.length === 0) && stepsOf(history, { joined: false }).length > 0,
  );
  // A file whose `questions` are all misspelled reads as plain chats, and must not let a threshold pass.
  const plain = cases.find(({ questions }) => questions.length === 0);
  if (plain && (options.threshold ?? options.answerThreshold) !== undefined)
    throw usageError(
      `${plain.id}: a threshold needs \`questions\`, a \`preference\` or a \`rule\`, and plain chats have none.`,
    );
  if (plain && options.userMemory)
    throw usageError(
      `${plain.id}: --user-memory needs \`questions\`, a \`preference\` or a \`rule\`, and plain chats have none.`,
    );
  if (asked.length + replayed.length === 0)
    throw usageError('There is nothing to measure: no conversation has `questions`, or a reply to a user.');

  const setups = setupsOf(options);
  const examiner = examinerOf(options, asked);
  const filler = new Filler(
    [options.filler ? await readFiller(options.filler) : smallTalk()],
    options.fillerTurns,
  );
  const questioning: Questioning = {
    setups,
    examiner,
    filler,
    conversationsOf: options.userMemory ? (tested) => filler.conversationsAround(tested) : undefined,
    acceptsSentences: options.evidence === 'sentences',
    concurrency: options.concurrency,
  };
  const { trials, replays } = await withRun(options, async (run) => ({
    trials: await askQuestions(run, asked, questioning),
    replays: await replayScores(run, replayed, setups),
  }));

  const scores = asked.length > 0 ? setups.map((setup) => scoreOf(setup, trials)) : [];
  const shortfalls = shortfallsOf(scores, options);
  const ok = shortfalls.length === 0;
  failUnless(ok);
  const shown = (score: { misses: unknown }): object => ({
    ...score,
    misses: options.misses ? score.misses : undefined,
  });
  const result = {
    ok,
    cases: cases.length,
    results: scores.map(shown),
    replays: replays.map(shown),
    shortfalls,
  };
  report(options, result, () =>
    [
      scores.length > 0 && describeScores(scores, options),
      replays.length > 0 && describeReplays(replays, options),
    ]
      .filter(Boolean)
      .join('\n\n'),
  );
}

/** Conversations with tool calls are replayed again as one turn, which is how an agent works when left alone. */
async function replayScores(
  run: Run,
  cases: readonly Case[],
  setups: readonly Setup[],
): Promise<ReplayScore[]> {
  if (cases.length === 0) return [];
  const asIs = { joined: false, results: await replay(run, cases, { setups, joined: false }) };
  const agents = cases.filter(({ history }) => hasCalls(history));
  if (agents.length === 0) return setups.map((setup) => replayScoreOf(setup, asIs));
  const asOneTurn = {
    joined: true,
    results: await replay(run, agents, { setups, joined: true }),
    continues: await sayContinue(run, agents, setups),
  };
  return setups.flatMap((setup) => [replayScoreOf(setup, asIs), replayScoreOf(setup, asOneTurn)]);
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
