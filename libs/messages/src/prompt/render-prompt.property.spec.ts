import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { formats } from '#contracts';
import {
  convertMessages,
  counterFor,
  counterV1For,
  exchangesOf,
  measureItem,
  overheadOf,
  pairAlike,
  parseMessage,
  restoreMessage,
  type PromptItem,
} from '../index.js';
import { messagesIn, turnsIn } from '../testing/arbitraries.js';
import { problemsOf, promptTokensOf } from '../testing/index.js';
import { earlyFormats, render } from '../testing/samples.js';

const runs = { seed: 7, numRuns: 150 };
const sources = [...formats, 'mixed'] as const;
const pairs = sources.flatMap((from) => formats.map((to) => [from, to] as const));
const preambles = fc.subarray<PromptItem>([
  { kind: 'instructions', content: 'Quote prices in euros.', cacheBreakpoint: true },
  { kind: 'instructions', content: ' ' },
  { kind: 'instructions', content: 'Be brief.' },
  { kind: 'note', text: 'Pinned: no peanuts.' },
]);
const models = fc.constantFrom(
  undefined,
  undefined,
  'claude-opus-5-5',
  'claude-haiku-4-5',
  'gpt-5',
  'gemini-3-pro',
  'gemini-2.5-flash',
  'gemma-2-9b-it',
  'gemma-3-4b-it',
  'mistral-large-latest',
  'qwen3.5-9b',
);

describe.each(pairs)('from %s to %s', (from, format) => {
  it('renders any history as a valid prompt, whose count is known beforehand and never too low', () => {
    fc.assert(
      fc.property(preambles, turnsIn(from), models, (preamble, turns, model) => {
        const items = [...preamble, ...turns];
        const prompt = render(format, items, { model });
        expect(problemsOf(format, { ...prompt, model })).toEqual([]);
        expect(prompt.tokens).toBeGreaterThanOrEqual(promptTokensOf(prompt));

        // These turns declare no reused ids, and one that is found only in the whole prompt changes its size.
        if (prompt.kinds.includes('call_id_replaced')) return;
        const target = { format, counter: counterFor({ format, model }) };
        const added = prompt.adjustments.filter(({ kind }) => kind.endsWith('_added'));
        const addedTokens =
          added.reduce((sum, { count }) => sum + count, 0) *
          measureItem({ kind: 'note', text: '[No reply was recorded.]' }, target);
        const measured = items.reduce((sum, item) => sum + measureItem(item, target), overheadOf(target));
        expect(prompt.tokens).toBeLessThanOrEqual(measured + addedTokens);
      }),
      runs,
    );
  });

  it('converts any message into valid messages of the other format', () => {
    fc.assert(
      fc.property(messagesIn(from), (message) => {
        const converted = convertMessages([message], format).flat();
        const results = converted.flatMap((json) => parseMessage(format, json).results);
        expect(results.length).toBeGreaterThanOrEqual(message.results.length);
        const keptIds = pairAlike(message.format, format) ? [...message.results] : [];
        expect(results).toEqual(expect.arrayContaining(keptIds));
      }),
      runs,
    );
  });
});

describe.each(earlyFormats)('by the rules of renderers 1 to 3, in %s', (format) => {
  it('renders any history of the formats that they knew as a valid prompt, whose count is never too low', () => {
    const histories = fc.oneof(...earlyFormats.map(turnsIn));
    const earlyModels = fc.constantFrom(undefined, 'claude-opus-5-5', 'gpt-5', 'gemini-3-pro');
    fc.assert(
      fc.property(preambles, histories, earlyModels, (preamble, turns, model) => {
        const prompt = render(format, [...preamble, ...turns], { counter: counterV1For({ format, model }) });
        // Only renderer 4 mends these, and a replay must keep them.
        const problems = problemsOf(format, prompt).filter(
          (problem) => !/extra fields diagnostics|server (call|result)/.test(problem),
        );
        expect(problems).toEqual([]);
        expect(prompt.tokens).toBeGreaterThanOrEqual(promptTokensOf(prompt));
      }),
      { ...runs, numRuns: 400 },
    );
  });
});

describe.each(formats)('in %s', (format) => {
  it('gives the same bytes from the memo as from messages read anew', () => {
    fc.assert(
      fc.property(turnsIn('mixed'), (turns) => {
        const bare = turns.map(({ kind, messages }) => ({
          kind,
          messages: messages.map(({ message, messageId }) => ({ message, messageId })),
        }));
        render(format, bare);
        render(format, turns);
        const anew = turns.map(({ kind, messages }) => ({
          kind,
          messages: messages.map((own) => ({
            ...own,
            message: restoreMessage(own.message.format, own.message.json, own.message.tokens),
          })),
        }));
        expect(render(format, turns)).toEqual(render(format, anew));
      }),
      runs,
    );
  });

  it('renders a turn as its exchanges, one after another', () => {
    fc.assert(
      fc.property(turnsIn('mixed'), (turns) => {
        const apart = turns.flatMap(({ kind, messages }) =>
          exchangesOf(messages).map((exchange) => ({ kind, messages: exchange })),
        );
        expect(render(format, apart).texts).toEqual(render(format, turns).texts);
      }),
      runs,
    );
  });
});
