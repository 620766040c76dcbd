import { describe, expect, it } from 'vitest';
import { erase } from '../erasure/erase.js';
import { turnExpiry } from '../erasure/erase-turns.js';
import { restoreState, snapshotPages } from '../fold/snapshot.js';
import type { SummaryTarget } from '../state/summary-tree.js';
import { readableTokens } from '../state/transcript.js';
import { sourcesOf } from '../summaries/sources.js';
import { append, assistant, call, invalidate, result, rewind, turns, user } from '../testing/commands.js';
import { given, Past, type Step } from '../testing/given.js';
import {
  exchanges,
  longTurn,
  make,
  messagesReadBy,
  nameOf,
  output,
  settings,
  summaryNamed,
  work,
} from '../testing/long-turn.js';
import { dueSummaries } from './due-summaries.js';
import { nextExpiry } from './next-expiry.js';
import { nextSummary, requestCompaction, standingFailures } from './next-summary.js';
import { describeJob, failJob } from './summary-job.js';
import { requestUpgrade } from './upgrade.js';

const due = (past: Past, own = settings) => Array.from(dueSummaries(past.state, own), nameOf);
const tops = (past: Past) => past.state.summaries.spansIn(1).map(nameOf);
const spanOf = (firstMessage: number, lastMessage: number): SummaryTarget => ({
  firstTurn: 1,
  lastTurn: 1,
  span: { firstMessage, lastMessage },
  inputIds: [],
});
const fail =
  (target: SummaryTarget): Step =>
  ({ state }) =>
    failJob(state, describeJob(state, target), { code: 'unavailable', detail: 'Down.', now: 0 });

describe('a span', () => {
  it('closes at twice leafTokens of whole exchanges, once the next exchange has begun', () => {
    const past = new Past([longTurn(2)]);
    expect(due(past)).toEqual([]);
    past.run(append(call('c3')));
    expect(due(past)).toEqual(['2-5']);
  });

  it('is not made of a request and one long reply', () => {
    expect(
      due(new Past([append(user(output('Why?').repeat(5)), assistant(output('So.').repeat(5)))])),
    ).toEqual([]);
  });

  it('has the same borders whenever the worker runs', () => {
    const messages = [user('Fix the build.'), ...exchanges(1, 3), call('lost'), ...exchanges(4, 23)];
    const bordersOf = ({ state }: Past) => {
      const ids = state.transcript.get(1)!.messages.map(({ messageId }) => messageId);
      const borders = state.summaries.all().map(({ span }) => [span!.firstMessage, span!.lastMessage]);
      return borders.map((pair) => pair.map((id) => ids.indexOf(id)).join('-')).sort();
    };
    const eager = new Past(messages.flatMap((message) => [append(message), work()]));
    const late = new Past([append(...messages), work()]);
    expect(bordersOf(eager).length).toBeGreaterThan(10);
    expect(bordersOf(late)).toEqual(bordersOf(eager));
  });

  it('stays open for a call with no result until it has doubled', () => {
    const past = new Past([append(user('Go.'), call('slow'), ...exchanges(1, 3))]);
    expect(due(past)).toEqual([]);
    past.run(append(call('c4')));
    expect(due(past)).toEqual(['2-8']);
  });

  it('closes at the first border after the awaited result', () => {
    const past = new Past([
      append(user('Go.'), call('slow'), ...exchanges(1, 3), result('slow'), call('c4')),
    ]);
    expect(due(past)).toEqual(['2-9']);
  });

  it('is due once, and is refused where another worker has made one that overlaps', () => {
    given(longTurn(5), make(spanOf(2, 5)))
      .when(make(spanOf(4, 7)))
      .thenRefused('source_changed', 'changed');
    expect(due(new Past([longTurn(5), make(spanOf(2, 5))]))).toEqual(['6-9']);
  });

  it('that keeps failing steps aside, and is made later between its neighbours', () => {
    const failures = [1, 2, 3].map(() => fail(spanOf(2, 5)));
    const past = new Past([longTurn(5), ...failures]);
    expect(nameOf(nextSummary(past.state, settings)!.target)).toBe('6-9');
    past.run(make(spanOf(6, 9)));
    expect(standingFailures(past.state, settings)).toMatchObject([{ span: spanOf(2, 5).span, attempts: 3 }]);
    past.run(work());
    expect(tops(past)).toEqual(['2-9']);
    expect(past.state.head.failures).toEqual([]);
  });
});

describe('span summaries', () => {
  it('roll up among themselves, outside the tree of whole turns', () => {
    const past = new Past([longTurn(15), work()]);
    const { summaries } = past.state;
    expect(summaries.spansIn(1).map((top) => [nameOf(top), top.level])).toEqual([
      ['2-17', 2],
      ['18-25', 1],
      ['26-29', 0],
    ]);
    expect([summaries.roots(), summaries.covered]).toEqual([[], []]);
    expect(messagesReadBy(past.state, summaryNamed(past.state, '2-17'))).toEqual([]);
  });

  it('come back from a snapshot', () => {
    const { state } = new Past([longTurn(15), work()]);
    expect(restoreState(snapshotPages(state, 0))!.summaries.spansIn(1)).toEqual(state.summaries.spansIn(1));
  });

  it('are found due without a visit to the messages that they hold', () => {
    const visitsAt = (exchangeCount: number) => {
      const { state } = new Past([longTurn(exchangeCount), work()]);
      const turn = state.transcript.get(1)!;
      let visits = 0;
      const messages = new Proxy(turn.messages, { get: (list, key) => (visits++, Reflect.get(list, key)) });
      state.transcript.table.set(1, { ...turn, messages }, state.head.revision);
      expect(nextSummary(state, settings)).toBeUndefined();
      return visits;
    };
    expect(visitsAt(1025)).toBeLessThan(2 * visitsAt(65));
  });

  it('are upgraded though their turn has grown, but only a roll-up once the messages have expired', () => {
    const past = new Past([longTurn(5), work(), append(...exchanges(6))]);
    const summaryIds = past.state.summaries.all().map(({ summaryId }) => summaryId);
    expect(requestUpgrade(past.state, 'v2')).toMatchObject([{ data: { summaryIds } }]);
    past.run(({ state }) =>
      erase(state, turnExpiry(state, { turns: [[1, 1]], keepSummaries: true }, new Map())),
    );
    const rollUp = summaryNamed(past.state, '2-9');
    expect(requestUpgrade(past.state, 'v2')).toMatchObject([{ data: { summaryIds: [rollUp.summaryId] } }]);
  });

  it('wait for compact where autoSummarize is off, each time', () => {
    const manual = { ...settings, autoSummarize: false };
    const compact: Step = ({ state }) => requestCompaction(state, manual);
    const past = new Past([longTurn(3)]);
    expect(due(past, manual)).toEqual([]);
    past.run(compact);
    expect(past.run(compact)).toEqual([]);
    past.run(append(...exchanges(4, 5)));
    expect(due(past, manual)).toEqual(['2-5']);
    past.run(compact);
    expect(due(past, manual)).toEqual(['2-5', '6-10']);
  });
});

describe('the leaf over a long turn', () => {
  const nextTurn = append(user('Go on.'));

  it('comes after its spans, is built on the top ones, and reads only the other messages', () => {
    const past = new Past([longTurn(7), nextTurn]);
    expect(due(past)).toEqual(['2-5', '6-9', '10-13', 'turns 1-1']);
    past.run(work());
    const { state } = past;
    const leaf = summaryNamed(state, 'turns 1-1');
    expect(state.summaries.inputsOf(leaf).map(nameOf)).toEqual(['2-9', '10-13']);
    expect(messagesReadBy(state, leaf)).toEqual([1, 14, 15]);
    const { messages } = state.transcript.get(1)!;
    expect(sourcesOf(state, leaf).turns[0]!.tokens).toBe(
      readableTokens([messages[0]!, ...messages.slice(-2)]),
    );
    expect([leaf.level, state.summaries.roots(), tops(past)]).toEqual([0, [leaf], ['2-9', '10-13']]);
  });

  it('reads the messages of a span summary that is held, and does not wait for it', () => {
    const past = new Past([longTurn(3), work(), invalidate(8), nextTurn, work()]);
    const leaf = summaryNamed(past.state, 'turns 1-1');
    expect([leaf.inputIds, messagesReadBy(past.state, leaf)]).toEqual([[], [1, 2, 3, 4, 5, 6, 7]]);
  });

  it('waits for an open call, but its spans and those of later turns do not', () => {
    const past = new Past([
      longTurn(2),
      append(call('slow'), user('Next.'), ...exchanges(3, 5), user('More.')),
    ]);
    expect(due(past)).toEqual(['2-5', '8-11']);
  });

  it('stays, and the turn gets new spans, where a rewind makes it the latest again', () => {
    const past = new Past([longTurn(3), nextTurn, work(), rewind({ toTurn: 1 }), append(...exchanges(4, 5))]);
    expect(due(past)).toEqual(['turns 1-1', '6-13']);
  });

  it('is spared by an expiry that keeps summaries, while its spans are being made', () => {
    const keeping = { ...settings, retention: { maxTurns: 1, keepSummaries: true } };
    const past = new Past([append(...turns(1), user('Go.'), ...exchanges(1, 7)), nextTurn]);
    const { memo, dueAt } = nextExpiry(past.state, keeping, 100_000, {});
    expect(nextExpiry(past.state, keeping, dueAt!, memo).beforeTurn).toBeUndefined();
    past.run(make(nextSummary(past.state, keeping)!.target));
    expect(nextExpiry(past.state, keeping, dueAt!, memo).beforeTurn).toBe(1);
  });
});
