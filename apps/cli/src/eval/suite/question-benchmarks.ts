import type { Case } from '../cases/case.js';
import { Filler, readFiller, type Turn } from '../cases/filler.js';
import type { Setup } from '../prompts/prompt.js';
import { askQuestions } from '../questions/ask-questions.js';
import type { Benchmark, Sample, SuiteRun } from './benchmark.js';
import { questionRow, type Row } from './rows.js';

export const longMemEval: Benchmark = {
  data: 'longmemeval',
  isTuned: ({ index }) => index % 2 === 0,
  async measure(run, { cases, tuned }) {
    const setup = run.setupOf(4000, 'query');
    const trials = await askQuestions(run, cases, { setups: [setup], concurrency: run.concurrency });
    // LongMemEval's own type for questions about what the assistant said.
    const aboutReplies = trials.filter(({ question }) => question.category === 'single-session-assistant');
    const aboutAssistant = trials.filter(({ question }) => question.isAboutAssistant);
    return [
      questionRow(trials, { measure: 'evidence', setup, tuned, goal: run.hasEmbedder ? 0.92 : 0.88 }),
      questionRow(aboutReplies, { measure: 'evidence, asked about a reply', setup, tuned, goal: 0.9 }),
      questionRow(aboutAssistant, { measure: "evidence, any of it the assistant's", setup, tuned }),
    ];
  },
};

const isTunedDialogue = ({ id }: Case): boolean => ['conv-26', 'conv-30', 'conv-41'].includes(id);

export const locomo: Benchmark = {
  data: 'locomo',
  isTuned: isTunedDialogue,
  async measure(run, { cases, tuned }) {
    const setup = run.setupOf(4000, 'query');
    const trials = await askQuestions(run, cases, { setups: [setup], concurrency: run.concurrency });
    return [questionRow(trials, { measure: 'evidence', setup, tuned, goal: run.hasEmbedder ? 0.89 : 0.845 })];
  },
};

export const answers: Benchmark = {
  data: 'locomo',
  isTuned: isTunedDialogue,
  async measure(run, { cases, tuned }) {
    const goals = [
      { setup: run.setupOf(4000, 'no query'), goal: 0.48 },
      { setup: run.setupOf(8000, 'no query'), goal: 0.65 },
    ];
    const setups = goals.map(({ setup }) => setup);
    const trials = await askQuestions(run, cases, { setups, concurrency: run.concurrency });
    const verbatim = trials.filter(({ question }) => question.verbatimAnswer !== undefined);
    return goals.map((goal) =>
      questionRow(verbatim, {
        ...goal,
        measure: "LoCoMo's verbatim answers",
        tuned,
        isHit: ({ holdsAnswer }) => holdsAnswer,
        describeMiss: ({ question }) => `${question.question} | missing: ${question.verbatimAnswer}`,
      }),
    );
  },
};

/** Talk between friends, an agent with tools, and an assistant's long replies. */
const fillerData = ['locomo', 'tau-bench', 'longmemeval'] as const;
const maxFillerTurns = 5000;

export const rules: Benchmark = {
  data: 'rules',
  filler: fillerData,
  sampleSize: 48,
  isTuned: ({ id }) => !id.startsWith('held-out'),
  measure: (run, sample) =>
    amongFiller(run, sample, {
      measure: 'rule of turn 5, at turn 1,000',
      goal: 0.95,
      setups: [run.setupOf(2000, 'no query')],
    }),
};

const heldOutTopics = new Set([
  'entertain_shows',
  'lifestyle_fit',
  'shop_fashion',
  'shop_motors',
  'travel_activities',
]);
const isTunedTopic = ({ questions }: Case): boolean => !heldOutTopics.has(questions[0]?.category ?? '');

export const preferences: Benchmark = {
  data: 'preferences',
  filler: fillerData,
  sampleSize: 60,
  isTuned: isTunedTopic,
  measure(run, sample) {
    // In turn 5, since the opening request of a chat is kept more readily.
    const cases = sample.cases.map((tested) => ({ ...tested, filler: { turnsBefore: 4, turnsAfter: 300 } }));
    return preferenceRows(run, { ...sample, cases }, 'stated, after 300 turns');
  },
};

export const passing: Benchmark = {
  data: 'passing-preferences',
  filler: fillerData,
  sampleSize: 60,
  isTuned: isTunedTopic,
  measure: (run, sample) => preferenceRows(run, sample, 'said in passing, after 300 turns'),
};

function preferenceRows(run: SuiteRun, sample: Sample, measure: string): Promise<Row[]> {
  const setups = [run.setupOf(4000, 'no query'), run.setupOf(4000, 'query')];
  return amongFiller(run, sample, { measure, goal: 0.92, setups });
}

/** Its categories are the kinds of filler. */
async function amongFiller(
  run: SuiteRun,
  { cases, tuned }: Sample,
  { measure, goal, setups }: { measure: string; goal: number; setups: readonly Setup[] },
): Promise<Row[]> {
  const pools: Turn[][] = [];
  for (const name of fillerData) pools.push(await readFiller([run.pathOf(name)], maxFillerTurns));
  const filler = new Filler(pools);
  const trials = await askQuestions(run, cases, { setups, filler, concurrency: run.concurrency });
  return setups.map((setup) =>
    questionRow(trials, {
      measure,
      goal,
      setup,
      tuned,
      categoryOf: ({ caseIndex }) => `among ${fillerData[filler.poolOf(caseIndex)]}`,
    }),
  );
}
