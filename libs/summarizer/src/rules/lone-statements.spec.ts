import { describe, expect, it } from 'vitest';
import { hardRuleWeight } from '#conversation';
import { said, taskOf, type Turn } from '../testing/tasks.js';
import { findConstraints } from './find-constraints.js';

/** No statement has this worth. */
const aboveStatements = 58;
const [early, late] = [5, 500];
const longReply = 'Here is one way to go about it, step by step. '.repeat(20);

function worthOf(text: string, turns: readonly Turn[], firstTurn: number): number {
  const found = findConstraints(taskOf(turns, {}, firstTurn).passages);
  return found.find(({ quote }) => quote.includes(text))?.worth ?? 0;
}

describe('a message that is one statement, in words that no cue knows', () => {
  it.each([
    'Quince swells both eyelids shut.',
    'Die Quitte färbt mich lila.',
    'El membrillo me pone morado.',
    'Le coing me rend violet.',
    'Marmelo me deixa roxo.',
    'カリンで顔が紫色になります。',
    '榅桲让我脸色发紫。',
    'Kvitteni muuttaa minut violetiksi.',
  ])('outranks statements early on whatever the reply, and later if it is acknowledged: %s', (text) => {
    expect(worthOf(text, [said(text, 'Hm.')], early)).toBeGreaterThanOrEqual(aboveStatements);
    expect(worthOf(text, [said(text, 'Noted.')], late)).toBeGreaterThanOrEqual(aboveStatements);
    expect(worthOf(text, [said(text, 'Hm.')], late)).toBeLessThan(aboveStatements);
  });

  it('is a hard rule only with a figure or a word that restricts', () => {
    const worthEarly = (text: string) => worthOf(text, [said(text)], early);
    expect(worthEarly('The kiln cracks at 900 degrees.')).toBeGreaterThanOrEqual(hardRuleWeight);
    expect(worthEarly('The kiln cracks in frost.')).toBeLessThan(hardRuleWeight);
  });

  const text = 'The parcel goes to Leeds.';
  it.each<[string, Turn[]]>([
    ['answers a question', [said('Hello?', 'Where does the parcel go?'), said(text, 'Hm.')]],
    ['sets the assistant to work', [said(text, longReply)]],
    ['leads to a tool call', [[...said(text), { role: 'tool', text: '{}' }]]],
    ['is one of several in a row', [[{ role: 'user', text: 'so' }], said(text, 'Hm.')]],
    [
      'is one of many alike',
      [text, ...'abcdefgh'.split('').map((id) => `Crate ${id} sits in Hull.`)].map((own) => said(own)),
    ],
    [
      'is how this user always writes',
      [text, ...'abcdef'.split('').map((id) => `That crate ${id} was in Hull.`)].map((own) =>
        said(own, 'Hm.'),
      ),
    ],
  ])('is not quoted where it %s', (_, turns) => {
    expect(worthOf(text, [said(text, 'Hm.')], early)).toBeGreaterThanOrEqual(aboveStatements);
    expect(worthOf(text, turns, early)).toBe(0);
  });

  it.each([
    'Stay positive!',
    'Never give up!',
    'Always keep dreaming!',
    'Yes, option 2',
    'what time is it in lima',
  ])('is not %j', (talk) => expect(worthOf(talk, [said(talk)], early)).toBeLessThan(aboveStatements));
});

describe('a rule that came up in one errand', () => {
  const inErrand = (rule: string) =>
    worthOf(rule, [said(`I am off to Oslo. ${rule} Any hotels?`, longReply)], late);

  it('is no hard rule if it is a price, and stays one if it is an allergy or a standing order', () => {
    expect(inErrand('My budget is $500.')).toBeLessThan(hardRuleWeight);
    expect(inErrand('My budget is $500.')).toBeGreaterThanOrEqual(aboveStatements);
    expect(inErrand("I'm allergic to feathers.")).toBeGreaterThanOrEqual(hardRuleWeight);
    expect(inErrand('Never book a hostel.')).toBeGreaterThanOrEqual(hardRuleWeight);
  });

  it.each([
    'I usually prefer quiet streets, but do you know any lively places for a first evening in town?',
    'I used to ski a lot, but I tend to avoid the cold.',
  ])('outranks statements if it is a preference: %s', (preference) => {
    expect(
      worthOf(preference, [said(`Thanks, great idea! ${preference} Any hotels?`, longReply)], late),
    ).toBeGreaterThanOrEqual(aboveStatements);
  });
});
