import { describe, expect, it, onTestFinished } from 'vitest';
import { defaultSettings } from '#contracts';
import { createSummarizer } from '#summarizer';
import { mixedTurns } from '../../libs/summarizer/src/testing/filler.js';
import { corrections, hardRules, statedPreferences } from '../../libs/summarizer/src/testing/phrasings.js';
import {
  airlinePolicy,
  airlineTurns,
  friendsTurns,
  preferences,
} from '../../libs/summarizer/src/testing/shared-data.js';
import { said, type Turn } from '../../libs/summarizer/src/testing/tasks.js';
import { lacks } from '../support/needs.js';
import { ScriptedModel } from '../support/scripted-model.js';
import { promptAfter, withSummarized } from './fixtures.js';

const [smallBudget, largeBudget] = [2000, 4000];
/** Recent turns stay verbatim, so it takes these for all earlier ones to be summarized. */
const recentTurns = Array.from({ length: defaultSettings.keepTurns + 1 }, () => said('Go on.', 'Yes.'));
const sample = <Item>(items: readonly Item[], every: number) =>
  items.filter((_, index) => index % every === 0);

/** Says each statement in a turn of its own, from turn 4 on, and answers those that the last prompt lacks. */
async function lost(statements: readonly string[], chatter: readonly Turn[], budget: number) {
  const turns = [...chatter.slice(0, 3), ...statements.map((text) => said(text)), ...chatter.slice(3)];
  const prompt = await promptAfter(turns, budget);
  return statements.filter((text) => !prompt.includes(text));
}

describe('after 1,000 turns', () => {
  const chatter = mixedTurns(1000);

  it('rules in every language outlast pasted prompts, articles and code', async () => {
    expect(await lost(sample(Object.values(hardRules).flat(), 5), chatter, smallBudget)).toEqual([]);
  });

  it('preferences outlast them too', async () => {
    expect(await lost(sample(statedPreferences, 2), chatter, largeBudget)).toEqual([]);
  });

  it.each([
    ['a number', (n: number) => `Never restart server ${n} without approval.`],
    [
      'a word',
      (n: number) =>
        `Always label the crate for ${n.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[+digit]!)}ton in red.`,
    ],
  ])('what was said once outlasts a flood of rules that differ by %s', async (_, rule) => {
    const flood = Array.from({ length: 1000 }, (__, n) => said(rule(n)));
    const once = ['Never restart the database without approval.', 'I prefer aisle seats.'];
    expect(await lost(once, flood, smallBudget)).toEqual([]);
  });

  it.each(['Deploy to staging. Production needs approval.', 'A single prawn and I am in an ambulance.'])(
    'a 2,000-token prompt holds turn 1 among heavier rules: %s',
    async (opening) => {
      const rules = Object.values(hardRules).flat().slice(1);
      const turns = chatter.map((turn, n) => (n % 7 === 6 ? said(rules[n % rules.length]!) : turn));
      expect(await promptAfter(turns.with(0, said(opening)), smallBudget)).toContain(opening);
    },
  );

  it('a rule and its later exception are both quoted, in turn order', async () => {
    const turns = chatter
      .with(0, said('Never email customers without approval.'))
      .with(89, said('Refund emails need no approval.'));
    expect(await promptAfter(turns, smallBudget)).toMatch(
      /#1 User: "Never email customers without approval\."[^]*#90 User: "Refund emails need no approval\."/,
    );
  });
});

describe('a corrected rule', () => {
  const chatter = mixedTurns(80);

  it.each(corrections)('%j is never shown without %j', async (rule, correction) => {
    const turns = [...chatter.with(1, said(rule)).with(70, said(correction)), ...recentTurns];
    // The small budgets go from no room for a quote, through room for one, to room for both.
    const budgets = [...Array.from({ length: 30 }, (_, n) => 40 + 5 * n), 250, 500, smallBudget];
    const prompts = await withSummarized(turns, ({ prompt }) =>
      Promise.all(budgets.map((budget) => prompt(budget))),
    );
    expect(prompts.filter((prompt) => prompt.includes(rule) && !prompt.includes(correction))).toEqual([]);
    expect(prompts.at(-1)).toContain(rule);
  });

  it('keeps its correction through a roll-up that is full of heavier rules', async () => {
    const word = (n: number) =>
      `${'bcdfghjklm'[n % 10]}${'aeiou'[Math.floor(n / 10) % 5]}${'nprstv'[Math.floor(n / 50) % 6]}`;
    const rules = Array.from({ length: 256 }, (_, n) =>
      said(`Never ${word(n)}ify the ${word(n)}ot or its ${word(n)}um.`),
    );
    const turns = [...rules.with(200, said('make it $800')), ...recentTurns];
    await withSummarized(turns, async ({ top }) => {
      expect(top).toMatchObject({ firstTurn: 1, lastTurn: 256 });
      expect(top.constraints.length).toBeLessThan(200);
      expect(top.text).toContain('make it $800');
    });
  });
});

describe('through roll-ups', () => {
  it('the extractive summarizer stays in Portuguese (F16)', async () => {
    const turns = Array.from({ length: 200 }, (_, n) =>
      said(`A fatura ${n} chegou de Braga com atraso.`, `Registei a fatura ${n} no sistema da empresa.`),
    );
    await withSummarized(turns.with(0, said('Nunca apague as faturas.', 'Está bem.')), async ({ top }) => {
      expect(top.level).toBeGreaterThan(0);
      expect(top.text).toContain('#1 User: "Nunca apague as faturas."');
      expect(top.facts.length).toBeGreaterThan(0);
      for (const fact of top.facts) expect(fact).toMatch(/^(A fatura|Assistant: Registei a fatura) /);
    });
  });

  it('a model summarizer carries a rule and its exception up three levels (F15)', async () => {
    const model = await ScriptedModel.start();
    onTestFinished(() => model.close());
    const turns = Array.from({ length: 64 }, () => said('Go on.', 'Yes. '.repeat(400)))
      .with(0, said('Never email customers without approval.', 'Yes. '.repeat(400)))
      .with(40, said('Refund emails need no approval.', 'Yes. '.repeat(400)));
    await withSummarized(
      [...turns, ...recentTurns],
      async ({ top, prompt }) => {
        expect(top).toMatchObject({ level: 3, firstTurn: 1, lastTurn: 64 });
        expect((await prompt(smallBudget)).match(/#\d+ User: ".*"/g)).toEqual([
          '#1 User: "Never email customers without approval."',
          '#41 User: "Refund emails need no approval."',
        ]);
      },
      createSummarizer({ kind: 'openai', model: 'scripted', baseUrl: model.baseUrl }),
    );
  });
});

describe.skipIf(lacks('../shared/data'))('among real conversations', () => {
  const chatters = {
    friends: () => friendsTurns().slice(0, 1000),
    airline: () => [...airlineTurns(), ...friendsTurns()].slice(0, 1000).with(500, said(airlinePolicy())),
  };

  const rules = sample(Object.values(hardRules).flat(), 9);

  it('hard rules outlast 1,000 turns of friends', async () => {
    expect(await lost(rules, chatters.friends(), smallBudget)).toEqual([]);
  });

  it('16 hard rules outlast 1,000 turns of airline', async () => {
    expect(rules).toHaveLength(16);
    expect(await lost(rules, chatters.airline(), smallBudget)).toEqual([]);
  });

  it.each(Object.entries(chatters))('a budget keeps its correction among %s', async (_, chatter) => {
    const turns = chatter().with(0, said('My budget is $500, firm')).with(200, said('make it $800'));
    expect(await promptAfter(turns, smallBudget)).toMatch(/My budget is \$500, firm[^]*make it \$800/);
  });

  it('nine preferences in ten outlast 300 turns', async () => {
    const stated = sample(preferences(), 25).map(({ preference }) => preference);
    const chatter = [...airlineTurns().slice(0, 150), ...friendsTurns().slice(0, 150)];
    expect((await lost(stated, chatter, largeBudget)).length).toBeLessThanOrEqual(stated.length / 10);
  });
});
