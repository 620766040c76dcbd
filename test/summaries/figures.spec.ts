import { describe, expect, it } from 'vitest';
import type { Row } from '../../apps/cli/src/eval/suite/rows.js';
import { mixedTurns } from '../../libs/summarizer/src/testing/filler.js';
import { freshRules } from '../../libs/summarizer/src/testing/fresh-rules.js';
import { heldOutPreferences, heldOutRules } from '../../libs/summarizer/src/testing/held-out.js';
import { corrections } from '../../libs/summarizer/src/testing/phrasings.js';
import {
  airlinePolicy,
  airlineTurns,
  friendsTurns,
  pastedFiles,
  preferences,
} from '../../libs/summarizer/src/testing/shared-data.js';
import { said, type Turn } from '../../libs/summarizer/src/testing/tasks.js';
import { turnlog } from '../cli/run.js';
import { lacks } from '../support/needs.js';
import { promptAfter } from './fixtures.js';

const runMs = 30 * 60 * 1000;
const heldOutTopics = [
  'entertain_shows',
  'lifestyle_fit',
  'shop_fashion',
  'shop_motors',
  'travel_activities',
];

/** Every other turn is a pasted file or prompt. */
function pastedTurns(): Turn[] {
  const [files, prompts, airline, friends] = [pastedFiles(), mixedTurns(750), airlineTurns(), friendsTurns()];
  return Array.from({ length: 250 }, (_, n) => [said(files[n]!), airline[n]!, prompts[n * 3]!, friends[n]!])
    .flat()
    .with(40, said(airlinePolicy()));
}

const chatters = {
  friends: friendsTurns,
  airline: () => [...airlineTurns(), ...friendsTurns()],
  pasted: pastedTurns,
};

/** Each rule and preference in a conversation of its own. This takes minutes, and needs ../shared/data. */
describe.runIf(process.env['TURNLOG_FIGURES']).each(Object.entries(chatters))('among %s', (name, chatter) => {
  const rules = () => Object.values(heldOutRules).flat();
  const fresh = () => Object.values(freshRules).flat();
  const filed = (isHeldOut: boolean) => () =>
    preferences()
      .filter(({ topic }) => heldOutTopics.includes(topic) === isHeldOut)
      .map(({ preference }) => preference);
  const inTalk = (text: string) => `Hi, I am sorting out a few things this week. ${text} Where do we start?`;
  const hardRule = { turn: 1, turns: 1000, budget: 2000, message: (text: string) => text, least: 0.9 };
  const preference = { ...hardRule, turn: 5, turns: 305, budget: 4000, least: 0.92 };

  it.each([
    { ...hardRule, what: 'rules in turn 1', texts: rules, least: 1 },
    { ...hardRule, what: 'rules within talk in turn 1', texts: rules, message: inTalk },
    { ...hardRule, what: 'rules in turn 5', texts: rules, turn: 5, least: 0.95 },
    { ...hardRule, what: 'fresh rules in turn 5', texts: fresh, turn: 5, least: 0.95 },
    { ...hardRule, what: 'fresh rules in turn 500', texts: fresh, turn: 500, least: 0.85 },
    { ...preference, what: 'preferences, tuned topics', texts: filed(false) },
    { ...preference, what: 'preferences, held-out topics', texts: filed(true) },
    { ...preference, what: 'preferences, other topics', texts: () => heldOutPreferences },
  ])(
    '$what',
    async ({ what, texts, message, turn, turns, budget, least }) => {
      const [all, talk] = [texts(), chatter().slice(0, turns)];
      const lost: string[] = [];
      for (const text of all) {
        const prompt = await promptAfter(talk.with(turn - 1, said(message(text))), budget);
        if (!prompt.includes(text)) lost.push(text);
      }
      console.log([`${name}, ${what}: ${all.length - lost.length} of ${all.length}`, ...lost].join('\n  '));
      expect(1 - lost.length / all.length).toBeGreaterThanOrEqual(least);
    },
    runMs,
  );

  it(
    'corrections',
    async () => {
      const talk = chatter().slice(0, 1000);
      const shown = { both: 0, neither: 0, correction: 0, rule: 0 };
      for (const [rule, correction] of corrections) {
        const prompt = await promptAfter(talk.with(0, said(rule)).with(200, said(correction)), 2000);
        const corrected = prompt.includes(correction);
        shown[prompt.includes(rule) ? (corrected ? 'both' : 'rule') : corrected ? 'correction' : 'neither']++;
      }
      console.log(`${name}, corrections: ${JSON.stringify(shown)}`);
      expect(shown.rule).toBe(0);
    },
    runMs,
  );
});

/** The rows of `turnlog eval --suite` in which a user has several conversations. They need a build, and ../shared/data. */
describe.runIf(process.env['TURNLOG_FIGURES'])('across the conversations of a user', () => {
  async function rowsOf(benchmark: string, embedder = 'none', ...options: string[]): Promise<Row[]> {
    const args = ['eval', '--suite', '../shared/data', '--only', benchmark, '--json', '--misses', ...options];
    // The embedder finds its package and its model through the developer's variables.
    const env = { ...process.env, TURNLOG_SUMMARIZER: 'extractive', TURNLOG_EMBEDDER: embedder };
    const { code, stdout, stderr } = await turnlog(args, { env });
    expect(code, stderr).toBe(0);
    const rows: Row[] = JSON.parse(stdout).benchmarks[0].rows;
    for (const { measure, query, part, whole, misses } of rows)
      console.log(
        [`${benchmark}, ${measure}${query ? ', with a query' : ''}: ${part} of ${whole}`, ...misses].join(
          '\n  ',
        ),
      );
    return rows;
  }

  async function expectEvidence(embedder: string, least: number) {
    const [row] = await rowsOf('user-longmemeval', embedder);
    expect(row?.rate).toBeGreaterThanOrEqual(least);
    expect(row?.heldOut?.rate).toBeGreaterThanOrEqual(least - 0.03);
  }

  it("LongMemEval's evidence, by keywords", () => expectEvidence('none', 0.88), runMs);

  it.skipIf(lacks('transformers.js'))(
    "LongMemEval's evidence, with the embedder",
    () => expectEvidence('local', 0.92),
    3 * runMs,
  );

  it.each(['user-passing', 'user-passing-long'])(
    'a preference said in passing, in %s',
    async (benchmark) => {
      const [row] = await rowsOf(benchmark, 'none', '--limit', '1000');
      expect(row?.rate).toBeGreaterThanOrEqual(0.9);
    },
    runMs,
  );

  it(
    'the new value, where the old one is',
    async () => {
      const rows = (await rowsOf('user-updates')).filter(({ measure }) => measure.includes('the old'));
      // Without a query, no prompt may happen to hold an old value.
      expect(rows.find(({ query }) => query)?.whole).toBeGreaterThan(0);
      for (const { part, whole } of rows) expect(part).toBeGreaterThanOrEqual(0.95 * whole);
    },
    runMs,
  );

  it.each(['user-cache', 'user-cache-short'])(
    'prefix reuse, in %s',
    async (benchmark) => {
      const rows = await rowsOf(benchmark);
      const rateOf = (name: string) => rows.find(({ measure, query }) => measure === name && !query)?.rate;
      expect(rateOf('prefix reuse')).toBeGreaterThanOrEqual(0.9);
      expect(rateOf('prompts with memories')).toBeGreaterThanOrEqual(0.9);
    },
    runMs,
  );
});
