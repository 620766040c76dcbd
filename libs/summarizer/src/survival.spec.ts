import { describe, expect, it } from 'vitest';
import { mixedTurns } from './testing/filler.js';
import { corrections, hardRules, statedPreferences } from './testing/phrasings.js';
import { promptAfter } from './testing/prompt.js';
import {
  airlinePolicy,
  airlineTurns,
  friendsTurns,
  hasSharedData,
  preferences,
} from './testing/shared-data.js';
import { coverOf, promptOf, said, type Turn } from './testing/tree.js';

/** What summaries get of a 2,000-token and of a 4,000-token prompt. */
const [smallAllowance, largeAllowance] = [800, 1600];
const sample = <Item>(items: readonly Item[], every: number) =>
  items.filter((_, index) => index % every === 0);

/** Says each statement in a turn of its own, from turn 4 on, and answers those that the last prompt lacks. */
async function lost(statements: readonly string[], chatter: readonly Turn[], allowanceTokens: number) {
  const turns = [...chatter.slice(0, 3), ...statements.map((text) => said(text)), ...chatter.slice(3)];
  const prompt = promptOf(await coverOf(turns), allowanceTokens);
  return statements.filter((text) => !prompt.includes(text));
}

describe('after 1,000 turns', () => {
  const chatter = mixedTurns(1000);

  it('rules in every language outlast pasted prompts, articles and code', async () => {
    expect(await lost(sample(Object.values(hardRules).flat(), 5), chatter, smallAllowance)).toEqual([]);
  });

  it('preferences outlast them too', async () => {
    expect(await lost(sample(statedPreferences, 2), chatter, largeAllowance)).toEqual([]);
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
    expect(await lost(once, flood, smallAllowance)).toEqual([]);
  });

  it.each(['Deploy to staging. Production needs approval.', 'A single prawn and I am in an ambulance.'])(
    'a 2,000-token prompt holds turn 1 among heavier rules: %s',
    async (opening) => {
      const rules = Object.values(hardRules).flat().slice(1);
      const turns = chatter.map((turn, n) => (n % 7 === 6 ? said(rules[n % rules.length]!) : turn));
      expect(await promptAfter(turns.with(0, said(opening)), 2000)).toContain(opening);
    },
  );

  it('a rule and its later exception are both quoted, in turn order', async () => {
    const turns = chatter
      .with(0, said('Never email customers without approval.'))
      .with(89, said('Refund emails need no approval.'));
    expect(promptOf(await coverOf(turns), smallAllowance)).toMatch(
      /Turn 1: "Never email customers without approval\."[^]*Turn 90: "Refund emails need no approval\."/,
    );
  });
});

describe('a corrected rule', () => {
  const chatter = mixedTurns(80);

  it.each(corrections)('%j is never shown without %j', async (rule, correction) => {
    const cover = await coverOf(chatter.with(1, said(rule)).with(70, said(correction)));
    const prompts = [10, 15, 20, 25, 30, 40, 60, 100, 200, 800].map((allowance) =>
      promptOf(cover, allowance),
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
    const [rollUp] = await coverOf(rules.with(200, said('make it $800')));
    expect(rollUp?.content.constraints.length).toBeLessThan(200);
    expect(rollUp?.content.text).toContain('make it $800');
  });
});

describe.skipIf(!hasSharedData)('among real conversations', () => {
  const chatters = {
    friends: () => friendsTurns().slice(0, 1000),
    airline: () => [...airlineTurns(), ...friendsTurns()].slice(0, 1000).with(500, said(airlinePolicy())),
  };

  it.each(Object.entries(chatters))('hard rules outlast 1,000 turns of %s', async (_, chatter) => {
    expect(await lost(sample(Object.values(hardRules).flat(), 9), chatter(), smallAllowance)).toEqual([]);
  });

  it.each(Object.entries(chatters))('a budget keeps its correction among %s', async (_, chatter) => {
    const turns = chatter().with(0, said('My budget is $500, firm')).with(200, said('make it $800'));
    expect(await promptAfter(turns, 2000)).toMatch(/My budget is \$500, firm[^]*make it \$800/);
  });

  it('nine preferences in ten outlast 300 turns', async () => {
    const stated = sample(preferences(), 25).map(({ preference }) => preference);
    const chatter = [...airlineTurns().slice(0, 150), ...friendsTurns().slice(0, 150)];
    expect((await lost(stated, chatter, largeAllowance)).length).toBeLessThanOrEqual(stated.length / 10);
  });
});
