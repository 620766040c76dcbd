import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { JsonObject } from '#contracts';
import { oracleTokens, problemsOf, promptTokensOf } from '../../../messages/src/testing/index.js';
import * as sample from '../../../messages/src/testing/samples.js';
import { estimateTokens } from './estimate-tokens.js';
import { fitPrompt } from './fit-prompt.js';
import type { Entry } from './read-prompt.js';

const { assistant, user } = sample;
const prose = (sentences: number) =>
  'The train to Porto leaves at 9:40, and takes three hours. '.repeat(sentences);
const pin: Entry = { note: 'pin', message: user('[Pinned]\nNo nuts.') };
const own = (...messages: JsonObject[]): Entry[] => messages.map((message) => ({ message }));

const writers = {
  openai: {
    call: (id: string, args: string) => [{ role: 'assistant', tool_calls: [sample.chatCall(id, args)] }],
    result: sample.chatResult,
    thought: () => assistant(''),
  },
  'openai-responses': {
    call: (id: string, args: string) => [sample.reasoningItem(`rs_${id}`), sample.callItem(id, args)],
    result: sample.outputItem,
    thought: (id: string) => sample.reasoningItem(`rs_${id}`),
  },
  'ai-sdk': {
    call: (id: string, args: string) => [assistant([sample.sdkCall(id, args === '{}' ? {} : args)])],
    result: (id: string, text: string) => ({
      role: 'tool',
      content: [sample.sdkResult(id, { type: 'json', value: { text } })],
    }),
    thought: () => assistant([{ type: 'reasoning', text: 'Hm.' }]),
  },
};

const steps = fc.array(
  fc.record({
    kind: fc.constantFrom(
      'question',
      'reply',
      'tool',
      'bad arguments',
      'no result',
      'no call',
      'only thought',
    ),
    sentences: fc.integer({ min: 1, max: 12 }),
  }),
  { maxLength: 40, size: 'max' },
);

describe.each(['openai', 'openai-responses', 'ai-sdk'] as const)('a fallback prompt in %s', (format) => {
  const { call, result, thought } = writers[format];

  it('is valid, keeps its instructions, pins and question, and stays near the budget', () => {
    const property = fc.property(
      steps,
      fc.boolean(),
      fc.integer({ min: 600, max: 2000 }),
      (made, endsInTool, budget) => {
        const history = made.flatMap(({ kind, sentences }, index): JsonObject[] => {
          const [id, text] = [`c${index % 7}`, prose(sentences)];
          return {
            question: [user(text)],
            reply: [assistant(text)],
            tool: [...call(id, '{}'), result(id, text)],
            'bad arguments': [...call(id, '{"city":'), result(id, text)],
            'no result': call(id, '{}'),
            'no call': [result(id, text)],
            'only thought': [thought(id)],
          }[kind];
        });
        const latest = [
          user('And now?'),
          ...(endsInTool ? [...call('last', '{}'), result('last', prose(300))] : []),
        ];
        const inputs = { budget, instructions: 'Be brief.', isHistory: false };
        const { messages, tokens } = fitPrompt([pin, ...own(...history, ...latest)], inputs);
        expect(problemsOf(format, { messages })).toEqual([]);
        expect(JSON.stringify(messages)).toMatch(
          /^\[\{"role":"system","content":"Be brief.".*No nuts.*And now\?/,
        );
        expect(tokens).toBeLessThanOrEqual(budget);
        expect(promptTokensOf({ messages })).toBeLessThan(budget * 1.15);
      },
    );
    fc.assert(property, { seed: 8, numRuns: 150 });
  });
});

it('leaves out old turns, then summaries, then recent turns, then old steps of the latest turn', () => {
  const turn = (name: string) => own(user(name), assistant(prose(5)));
  const step = (id: string) => own(sample.chatCalls(id), sample.chatResult(id, `${id} ${prose(5)}`));
  const summary: Entry = { note: 'summary', message: user(`Summary ${prose(5)}`) };
  const entries = [pin, summary, ...['Old', 'Recent', 'Previous'].flatMap(turn), ...own(user('Latest'))];
  entries.push(...step('first'), ...step('second'));
  const left = new Set<string>();
  for (let budget = 1000; budget > 0; budget -= 10) {
    const sent = JSON.stringify(fitPrompt(entries, { budget, isHistory: false }).messages);
    for (const name of ['No nuts', 'Latest', 'second', 'first', 'Previous', 'Recent', 'Summary', 'Old'])
      if (!sent.includes(name)) left.add(name);
  }
  expect([...left]).toEqual(['Old', 'Summary', 'Recent', 'Previous', 'first']);
});

it('leaves a call open at the end of a history, for the SDK to answer', () => {
  const entries = own(user('Go.'), sample.chatCalls('a'));
  expect(fitPrompt(entries, { budget: 500, isHistory: true }).messages).toHaveLength(2);
  expect(fitPrompt(entries, { budget: 500, isHistory: false }).messages).toHaveLength(1);
});

it.each(
  Object.entries({
    English: prose(20),
    Chinese: '明天上午九点四十分的火车去波尔图，大约需要三个小时。'.repeat(20),
    Russian: 'Поезд в Порту отправляется утром и идёт около трёх часов. '.repeat(20),
    code: 'for (const [key, held] of this.entries) {\n  if (held.usedAt < expiry) release(key);\n}\n'.repeat(
      20,
    ),
    JSON: JSON.stringify(
      Array.from({ length: 40 }, (_, id) => ({ id: id * 7919, price: id * 1.25, code: `HAT${id}` })),
    ),
  }),
)('estimates the tokens of %s near their count', (_, text) => {
  const ratio = estimateTokens(text) / oracleTokens(text);
  expect(ratio).toBeGreaterThan(0.85);
  expect(ratio).toBeLessThan(1.5);
});
