import { describe, expect, it } from 'vitest';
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
