import { describe, expect, it } from 'vitest';
import type { SummaryContent } from '../summaries/summary-content.js';
import { append, edit, redactTurns, result, summaryOf, user } from '../testing/commands.js';
import { given, Past, type Step } from '../testing/given.js';
import { exchanges, longTurn, make, nameOf, summaryNamed, work } from '../testing/long-turn.js';
import { checksOn, isRepaired, retireCase } from './cases.js';
import { decideRepair } from './decide-repair.js';
import { QuoteSearch } from './quote-search.js';

/** Its summaries are 2-5 and 6-9 under 2-9, 10-13, and the leaf. */
const closed = [longTurn(7), work(), append(user('Go on.')), work()];
const [firstSpan, secondSpan, rollUp, thirdSpan, leaf, repairId] = [16, 17, 18, 19, 21, 22];
const quote = 'Result 3.';

function repair(summaryId: number, mustInclude: string[], hasText = false): Step {
  return (past) => {
    const { state } = past;
    const summary = state.summaries.get(summaryId)!;
    const search = new QuoteSearch(state, summary, mustInclude);
    for (const { turn, messages } of search.turns())
      for (const { revision } of messages) search.read(turn, revision, past.messages.get(revision)!);
    const content = { reason: 'It is wrong.', mustInclude, mustNotInclude: [] };
    const inputs = state.summaries
      .inputsOf(summary)
      .map(({ current }) => JSON.parse(past.contentOf(current.revision)!));
    const asked = { summary, content, quotes: search.sources(), cascade: true, hasText };
    return decideRepair(state, asked, { earlierWords: new Map(), inputs }, 100);
  };
}

function boundBy({ state }: Past): string[] {
  return state.summaries
    .all()
    .filter((summary) => checksOn(state, summary).length > 0)
    .map(nameOf);
}

describe('a repair in a long turn', () => {
  it('starts from the span that read the quote', () => {
    given(...closed)
      .when(repair(leaf, [quote]))
      .thenEvents({ type: 'RepairStarted', origins: [leaf, secondSpan], plan: [secondSpan, rollUp, leaf] });
  });

  it('rebuilds only the leaf for a quote that the leaf read itself', () => {
    given(...closed)
      .when(repair(leaf, ['Result 7.']))
      .thenEvents({ type: 'RepairStarted', plan: [leaf] });
  });

  it("looks for the quote only in a span's messages", () => {
    given(...closed)
      .when(repair(thirdSpan, [quote]))
      .thenRefused('invalid_request', 'is not in messages msg_t_10 to msg_t_13 of turn 1');
  });

  it('binds only the summaries that cover the message with the quote', () => {
    expect(boundBy(new Past([...closed, repair(leaf, [quote])]))).toEqual(['6-9', '2-9', 'turns 1-1']);
  });

  it('binds the span of the call for a quote from a late result', () => {
    const late = [append(result('c1', 'It failed.')), work(), repair(firstSpan, ['It failed.'])];
    expect(boundBy(new Past([...closed, ...late]))).toEqual(['2-5', '2-9', 'turns 1-1']);
  });

  it("refuses an operator's text for a span whose messages are gone", () => {
    given(...closed, redactTurns([1]))
      .when(repair(firstSpan, [], true))
      .thenRefused('invalid_request', 'Pin the text instead');
  });
});

describe('an input', () => {
  const empty = { ...summaryOf(quote), isFreeText: undefined };
  const asConstraint = (weight: number, required?: true) => ({
    ...empty,
    constraints: [{ quote, turn: 1, weight, required }],
  });
  const asFact = (required?: true) => ({
    ...empty,
    facts: [quote],
    proseDetails: [{ turn: 1, worth: 99, required }],
  });

  it.each<[string, boolean, SummaryContent]>([
    ['in a free text', true, summaryOf(`It said: ${quote}`)],
    ['as a constraint of weight 70', true, asConstraint(70)],
    ['as a required constraint', true, asConstraint(1, true)],
    ['as a required fact', true, asFact(true)],
    ['as a constraint of weight 69', false, asConstraint(69)],
    ['as a plain fact', false, asFact()],
  ])('with the quote %s counts as holding it: %s', (_, holds, content) => {
    const span = { firstTurn: 1, lastTurn: 1, span: { firstMessage: 6, lastMessage: 9 }, inputIds: [] };
    const past = new Past([longTurn(7), make(span, content), work()]);
    const [{ data }] = past.run(repair(summaryNamed(past.state, '2-9').summaryId, [quote]));
    expect(data).toHaveProperty('origins.length', holds ? 1 : 2);
  });
});

describe('isRepaired', () => {
  const repaired = [...closed, repair(rollUp, [quote]), work()];

  it('is true of the summary that a standing case names, through its rebuilds', () => {
    const { state } = new Past(repaired);
    expect([secondSpan, rollUp, leaf].map((summaryId) => isRepaired(state, summaryId))).toEqual([
      false,
      true,
      false,
    ]);
  });

  it.each<[string, Step]>([
    ['is retired', ({ state }) => retireCase(state, `rep_t_${repairId}`)],
    ['has lost its quote', edit(1, user('Fix the build.'), ...exchanges(1, 2))],
  ])('is false once the case %s', (_, step) => {
    expect(isRepaired(new Past([...repaired, step]).state, rollUp)).toBe(false);
  });
});
