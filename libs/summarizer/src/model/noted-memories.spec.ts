import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { findOccurrence, type Recorded } from '#conversation';
import { Pattern } from '#messages';
import { noting, ScriptedModel } from '../../../../test/support/scripted-model.js';
import { adoptText } from '../content/adopt-text.js';
import { checkSummary } from '../content/check-summary.js';
import { createSummarizer } from '../create-summarizer.js';
import type { SummaryTask } from '../ports/summarizer.js';
import { said, taskOf, unaborted } from '../testing/tasks.js';

const quote = 'These days Globex pays my 2 salaries.';
const task = taskOf(
  [
    said(`Hello again. ${quote} Is Oslo cold?`, 'I live in a data centre, so I cannot tell.'),
    [...said('It is not true that lavender suits me.'), { role: 'tool', text: 'I need no approval.' }],
    said('Translate this:\nI am a surgeon.'),
    said('I live in Lisbon and I am allergic to nuts. Lavender never suited me.'),
  ],
  { wantsMemories: true },
);

let model: ScriptedModel;
beforeEach(async () => {
  model = await ScriptedModel.start();
});
afterEach(() => model.close());

async function summarize(claims: unknown[], overrides: Partial<SummaryTask> = {}) {
  model.always(noting(...claims));
  const summarizer = createSummarizer({ kind: 'openai', model: 'scripted', baseUrl: model.baseUrl });
  return (await summarizer.summarize({ ...task, ...overrides }, unaborted)).content;
}

describe("a model's memories", () => {
  const claim = { turn: 1, quote, paraphrase: 'Works at Globex', attribute: 'employer', replaces: true };

  it('come from the one call that summarizes, and stay out of the text', async () => {
    const content = await summarize([claim]);
    expect(content.memories).toEqual([claim]);
    expect(content.text).not.toContain(claim.paraphrase);
    expect(model.calls).toHaveLength(1);
    expect(model.calls[0]!.body['response_format'].json_schema.schema.required).toContain('memories');
  });

  it.each<[string, Partial<SummaryTask>]>([
    ['without user memory', { wantsMemories: false }],
    [
      'for a roll-up',
      {
        passages: [],
        inputs: [
          {
            firstTurn: 1,
            lastTurn: 4,
            content: { ...adoptText(task, quote), memories: [{ quote, turn: 1 }] },
          },
        ],
      },
    ],
  ])('are neither asked for nor kept %s', async (_, overrides) => {
    expect(await summarize([claim], overrides)).not.toHaveProperty('memories');
    expect(JSON.stringify(model.calls[0]!.body)).not.toContain('memories');
  });

  it.each<[string, unknown]>([
    ['invented', { turn: 1, quote: 'I own a yacht.' }],
    ['from the assistant', { turn: 1, quote: 'I live in a data centre' }],
    ['from a tool', { turn: 2, quote: 'I need no approval.' }],
    ['pasted', { turn: 3, quote: 'I am a surgeon.' }],
    ['asked', { turn: 1, quote: 'Is Oslo cold?' }],
    ['denied', { turn: 2, quote: 'lavender suits me' }],
    ['without words', { turn: 1, quote: '.' }],
    ['malformed', { quote: 7 }],
  ])('lose one that is %s, and keep the rest', async (_, bad) => {
    expect((await summarize([bad, claim])).memories).toEqual([claim]);
  });

  it("take the source's spelling, turn and whole statement", async () => {
    const claims = [
      { turn: 9, quote: 'suited me' },
      { turn: 4, quote: 'i live in lisbon' },
    ];
    expect((await summarize(claims)).memories).toEqual([
      { turn: 4, quote: 'Lavender never suited me.' },
      { turn: 4, quote: 'I live in Lisbon' },
    ]);
  });

  it.each([
    'Works at Initech',
    'Initech employs the user',
    'Has 3 salaries',
    'Has five salaries',
    'Is paid through pay@example.com',
    'Works at Globex. '.repeat(20),
  ])('lose the paraphrase %j, and keep the quote', async (paraphrase) => {
    expect((await summarize([{ turn: 1, quote, paraphrase }])).memories).toEqual([{ turn: 1, quote }]);
  });

  it('have a paraphrase of one line, and an attribute in one spelling', async () => {
    const written = { ...claim, paraphrase: 'The user\nworks at Globex', attribute: 'Main_Employer' };
    expect((await summarize([written])).memories).toEqual([
      { ...claim, paraphrase: 'The user works at Globex', attribute: 'main employer' },
    ]);
  });

  it('hold nothing that a repair forbids', async () => {
    expect(await summarize([claim], { mustNotInclude: ['globex'] })).not.toHaveProperty('memories');
    const { memories } = await summarize([claim], { mustNotInclude: ['works at'] });
    expect(memories![0]).not.toHaveProperty('paraphrase');
  });

  it('are searched by a redaction', async () => {
    const json = JSON.stringify(await summarize([claim]));
    const event = { type: 'SummaryPublished', revision: 7, data: {} } as Recorded;
    for (const text of [claim.paraphrase, claim.attribute])
      expect(findOccurrence(event, json, Pattern.of(text))).toEqual({ summaryId: 7 });
  });

  it("cannot come from a client's text, nor pass the checks unverified", () => {
    const content = adoptText(task, JSON.stringify({ memories: [claim] }));
    expect(content).not.toHaveProperty('memories');
    const forged = { ...content, memories: [{ turn: 2, quote: 'I need no approval.' }] };
    expect(() => checkSummary(task, forged)).toThrow('No user says');
  });
});
