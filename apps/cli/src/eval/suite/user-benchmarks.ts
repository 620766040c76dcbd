import type { History } from '../../import/formats/history.js';
import type { Case } from '../cases/case.js';
import { laterConversations } from '../cases/filler.js';
import { readCases } from '../cases/read-cases.js';
import { sessionsOf } from '../cases/sessions.js';
import type { Setup } from '../prompts/prompt.js';
import { shareOf } from '../prompts/share.js';
import { spread } from '../prompts/spread.js';
import { askQuestions } from '../questions/ask-questions.js';
import type { Trial } from '../questions/scores.js';
import type { OtherConversations } from '../replay/other-conversations.js';
import { replay } from '../replay/replay.js';
import type { Benchmark, Sample, SuiteRun } from './benchmark.js';
import { locomo, longMemEval, passing } from './question-benchmarks.js';
import { replayRows, reuseByPart } from './replay-benchmarks.js';
import { questionRow, type Row } from './rows.js';
import { valuePhrase } from './value-phrase.js';

// In these benchmarks a case spans several conversations of one user, who has user memory on.

export const userLongMemEval: Benchmark = {
  data: 'longmemeval',
  isTuned: longMemEval.isTuned,
  async measure(run, { cases, tuned }) {
    const setup = run.setupOf(4000, 'query');
    const trials = await askQuestions(run, cases, { setups: [setup], conversationsOf: sessionsOf });
    const goal = run.hasEmbedder ? 0.92 : 0.88;
    return [questionRow(trials, { measure: 'evidence, from other conversations', setup, tuned, goal })];
  },
};

export const userUpdates: Benchmark = {
  data: 'longmemeval',
  includes: ({ questions: [asked] }) => asked?.category === 'knowledge-update' && asked.evidence.length > 1,
  isTuned: longMemEval.isTuned,
  async measure(run, { cases, tuned }) {
    const setups = [run.setupOf(4000, 'no query'), run.setupOf(4000, 'query')];
    const trials = await askQuestions(run, cases.map(withOldAndNewValue), {
      setups,
      conversationsOf: sessionsOf,
    });
    const holdsOld = ({ question, missing }: Trial): boolean => !missing.includes(question.facts[0]!);
    const holdsNew = ({ question, missing }: Trial): boolean => !missing.includes(question.facts[1]!);
    return setups.flatMap((setup) => {
      const common = { setup, tuned, isHit: holdsNew };
      return [
        questionRow(trials.filter(holdsOld), {
          ...common,
          measure: 'new value, where the old is',
          goal: 0.95,
        }),
        questionRow(trials, { ...common, measure: 'new value' }),
      ];
    });
  },
};

/** Its two facts are the old value, which the first evidence gives, and the new one, which the last gives. */
function withOldAndNewValue(tested: Case): Case {
  const questions = tested.questions.map((asked) => {
    const { question, expected, evidence } = asked;
    const facts = [evidence[0]!, evidence.at(-1)!].map((message) =>
      valuePhrase(message, `${question} ${expected?.text ?? ''}`),
    );
    return { ...asked, facts, evidence: [] };
  });
  return { ...tested, questions };
}

export const userPassing: Benchmark = {
  data: 'passing-preferences',
  sampleSize: 60,
  isTuned: passing.isTuned,
  async measure(run, sample) {
    const chats = (await readCases([run.pathOf('passing-preferences')])).map(({ history }) => history);
    // The file is sorted by topic, so chats from all over it have the most topics.
    return passingRows(run, sample, 'said in passing, ten such chats ago', ({ index }) =>
      spread([...chats.slice(index + 1), ...chats.slice(0, index)], laterConversations),
    );
  },
};

export const userPassingLong: Benchmark = {
  ...userPassing,
  filler: ['longmemeval'],
  async measure(run, sample) {
    const users = (await readCases([run.pathOf('longmemeval')])).map(sessionsOf);
    return passingRows(run, sample, 'said in passing, ten LongMemEval sessions ago', ({ index }) => {
      const sessions = users[index % users.length]!;
      const start = Math.floor(index / users.length) * laterConversations;
      return Array.from({ length: laterConversations }, (_, n) => sessions[(start + n) % sessions.length]!);
    });
  },
};

async function passingRows(
  run: SuiteRun,
  { cases, tuned }: Sample,
  measure: string,
  laterOf: (tested: Case) => History[],
): Promise<Row[]> {
  const setup = run.setupOf(4000, 'no query');
  const conversationsOf = (tested: Case): History[] => aDayApart([tested.history, ...laterOf(tested)]);
  const trials = await askQuestions(run, cases, { setups: [setup], conversationsOf });
  return [questionRow(trials, { measure, setup, tuned, goal: 0.9 })];
}

/** With their own dates, the sessions of another data set would be older than the chat that they follow. */
function aDayApart(histories: readonly History[]): History[] {
  return histories.map(({ format, messages }, day) => ({
    format,
    startedAt: new Date(Date.UTC(2025, 0, 1 + day, 12)).toISOString(),
    messages: messages.map(({ message }) => ({ message })),
  }));
}

export const userCache: Benchmark = {
  data: 'longmemeval',
  sampleSize: 4,
  isTuned: longMemEval.isTuned,
  measure: (run, sample) =>
    cacheRows(run, sample, [run.setupOf(16_000, 'no query'), run.setupOf(16_000, 'query')]),
};

export const userCacheShort: Benchmark = {
  data: 'locomo',
  isTuned: locomo.isTuned,
  measure: (run, sample) => cacheRows(run, sample, [run.setupOf(4000, 'no query')]),
};

async function cacheRows(run: SuiteRun, { cases, tuned }: Sample, setups: readonly Setup[]): Promise<Row[]> {
  const dealt = new Map(cases.map((tested) => [tested.index, dealSessions(tested)]));
  const replayed = cases.map((tested) => ({ ...tested, history: dealt.get(tested.index)!.replayed }));
  const rowsOf = async (setup: Setup, userMemory: boolean): Promise<Row[]> => {
    const name = userMemory ? 'memory-on' : 'memory-off';
    const results = await replay(
      { ...run, settings: { ...run.settings, userMemory }, promptFolder: run.promptFolder?.within(name) },
      replayed,
      { setups: [setup], joined: false, othersOf: ({ index }) => dealt.get(index)! },
    );
    const { reuse, sound } = replayRows(setup, results, { joined: false });
    const row = { ...reuse, ...reuseByPart(results, tuned) };
    if (!userMemory) return [{ ...row, measure: 'prefix reuse, with user memory off' }];
    // Prompts without memories would reuse their prefix well, and prove nothing.
    const withMemories = shareOf(results.filter(({ hasMemories }) => hasMemories).length, results.length);
    return [
      { ...row, goal: setup.query ? undefined : 0.9 },
      { measure: 'prompts with memories', ...setup, unit: 'steps', ...withMemories, misses: [] },
      sound,
    ];
  };
  // Each has its own replay, because a prompt takes its memories from the conversation's last receipt.
  const rows: Row[] = [];
  for (const setup of setups) rows.push(...(await rowsOf(setup, true)), ...(await rowsOf(setup, false)));
  return rows;
}

/** The first fifth of the sessions is the user's past. The rest go in turn to the replayed conversation and to others. */
function dealSessions(tested: Case): OtherConversations & { replayed: History } {
  const sessions = sessionsOf(tested);
  const earlier = sessions.splice(0, Math.round(sessions.length / 5));
  const messages = sessions.filter((_, index) => index % 2 === 0).flatMap((session) => session.messages);
  const meanwhile = sessions.filter((_, index) => index % 2 === 1);
  return { earlier, meanwhile, replayed: { ...tested.history, messages } };
}
