import { describe, expect, it } from 'vitest';
import { isCurrentText, markMemory } from '../memories/memories.js';
import {
  append,
  assistant,
  edit,
  pin,
  redactText,
  redactTurns,
  rewind,
  summarize,
  turns,
  user,
} from '../testing/commands.js';
import { copy, forkOf, start } from '../testing/forks.js';
import { given, Past, type Step } from '../testing/given.js';
import { expectSameFork, type ForkPoint } from './fork-range.js';

const source = (...steps: Step[]) => new Past([start('s'), ...steps]);
const forking = (past: Past, point?: ForkPoint) => given(start('f')).when(copy(past, point));
const message = { type: 'MessageAppended' } as const;
const skipped = { type: 'EventSkipped' } as const;
const forked = { type: 'ConversationForked' } as const;

describe('a fork', () => {
  it('copies the messages up to its point, each with its origin', () => {
    forking(source(append(...turns(1, 2))), { toMessageId: 'msg_s_4' }).thenEvents(
      { ...message, turn: 1, copyOf: { tag: 's', revision: 2 }, content: user('Question 1') },
      { ...message, turn: 1, copyOf: { tag: 's', revision: 3 } },
      { ...message, turn: 2, copyOf: { tag: 's', revision: 4 } },
      { ...forked, family: 's.0', turn: 2, messageId: 4, leftOut: 'messages' },
    );
  });

  it('keeps the ids and turn numbers of messages, and copies nothing that was edited or rewound away', () => {
    const past = source(
      append(...turns(1, 2)),
      rewind({ toTurn: 1 }),
      append(user('Third')),
      edit(1, user('First')),
    );
    forking(past).thenEvents(
      { ...message, copyOf: { tag: 's', revision: 9 }, content: user('First') },
      ...[3, 4, 5, 6].map(() => skipped),
      { ...message, turn: 3, content: user('Third') },
      { ...forked, leftOut: 'nothing' },
    );
  });

  it('keeps an erased turn as a gap, and a masked message as masked', () => {
    const past = source(append(user('Gone'), user('My code is 4417.')), redactTurns([1]), redactText('4417'));
    const state = forking(past).thenEvents(
      { ...message, erased: true, content: undefined },
      { ...message, content: undefined },
      { type: 'ContentMasked', of: 3, content: user('My code is [redacted].') },
      forked,
    );
    expect([2, 3].map((revision) => state.erasures.holderOf(revision))).toEqual([undefined, 4]);
    expect(state.transcript.tokensThrough(2)).toBe(past.state.transcript.tokensThrough(2));
  });

  it('takes the pins of its turns, and those with no turn that were there at its point', () => {
    const past = source(
      append(user('One')),
      pin('Early'),
      append(user('Two')),
      pin('Late'),
      pin('Of 1', 1),
      pin('Of 2', 2),
    );
    forking(past, { toTurn: 1 }).thenEvents(
      message,
      { type: 'PinAdded', content: { text: 'Early' } },
      { type: 'PinAdded', content: { text: 'Of 1' } },
      forked,
    );
  });

  it('takes the valid summaries within its range, with their inputs renumbered', () => {
    const invalidated: Step = { type: 'SummariesInvalidated', data: { summaryIds: [14], cause: 'command' } };
    const leaves = [1, 2, 3, 4].map((turn) => summarize(turn, turn));
    const rollUps = [summarize(1, 2, { inputIds: [12, 13] }), summarize(3, 4, { inputIds: [14, 15] })];
    const { summaries } = forkOf(source(append(...turns(1, 5)), ...leaves, ...rollUps, invalidated), 'f', {
      toTurn: 3,
    }).state;
    expect(
      summaries.all().map(({ summaryId, lastTurn, inputIds }) => [summaryId, lastTurn, inputIds]),
    ).toEqual([
      [8, 1, []],
      [9, 2, []],
      [10, 2, [8, 9]],
    ]);
  });

  it('holds back a summary of its last turn until its next message', () => {
    const past = source(append(...turns(1, 3)), summarize(1, 1), summarize(2, 2));
    const ahead = ({ state }: Past) => state.summaries.all().map(({ isAhead }) => isAhead === true);
    const fork = forkOf(past, 'f', { toTurn: 2 });
    expect([ahead(fork), ahead(forkOf(fork, 'g'))]).toEqual([
      [false, true],
      [false, true],
    ]);
    fork.run(append(user('Next')));
    expect(ahead(fork)).toEqual([false, false]);
  });

  it('gives no new turn a number that a copied pin names', () => {
    const past = source(append(...turns(1, 2)), pin('Of 2', 2), rewind({ toTurn: 1 }));
    given(start('f'), copy(past))
      .when(append(user('Next')))
      .thenEvents({ ...message, turn: 3 });
  });

  it('takes the marks on the messages that it has, as they stand', () => {
    const mark =
      (turn: number, of: number): Step =>
      ({ state }) =>
        markMemory(state, { turn, of, start: 0, end: 3, textLength: 3 });
    const past = source(
      append(user('Old'), user('Two')),
      mark(1, 2),
      edit(1, user('New')),
      mark(1, 5),
      mark(2, 3),
    );
    const state = forking(past, { toTurn: 1 }).thenEvents(message, { type: 'MemoryMarked', of: 2 }, forked);
    expect(isCurrentText(state, { turn: 1, revision: 2, holder: 2 })).toBe(true);
  });

  it('is refused at a turn that was retracted', () => {
    forking(source(append(...turns(1, 2)), rewind({ toTurn: 1 })), { toTurn: 2 }).thenRefused(
      'not_found',
      'retracted',
    );
  });
});

describe('a request for a fork that exists', () => {
  const past = source(append(user('One'), assistant('Reply'), user('Two')));
  const repeat = (first: ForkPoint, again: ForkPoint) => () =>
    expectSameFork(forkOf(past, 'f', first).state, past.state, again);

  it('is a repeat if it names the same point in any way', () => {
    expect(repeat({ toTurn: 1 }, { toMessageId: 'msg_s_3' })).not.toThrow();
    expect(repeat({ toTurn: 2 }, {})).not.toThrow();
  });

  it('is a conflict for any other point', () => {
    expect(repeat({ toMessageId: 'msg_s_2' }, { toTurn: 1 })).toThrow('another point');
    expect(repeat({ toTurn: 1 }, {})).toThrow('another point');
  });
});
