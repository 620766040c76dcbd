import { describe, expect, it } from 'vitest';
import {
  append,
  assistant,
  call,
  redactTurns,
  result,
  rewind,
  sent,
  summarize,
  system,
  turns,
  user,
} from '../testing/commands.js';
import { given } from '../testing/given.js';
import { appendMessages } from './append.js';

describe('appending messages', () => {
  it('opens a turn with each user message, and continues it with all else', () => {
    given()
      .when(append(user('Hi'), assistant('Hello'), system('Be brief.'), user('Bye')))
      .thenEvents(
        { type: 'MessageAppended', turn: 1, role: 'user', content: user('Hi') },
        { type: 'MessageAppended', turn: 1, role: 'assistant', content: assistant('Hello') },
        { type: 'MessageAppended', turn: 1, role: 'system' },
        { type: 'MessageAppended', turn: 2, role: 'user' },
      );
  });

  it('keeps opening system messages as the instructions, in turn 0', () => {
    given()
      .when(append(system('Be brief.'), user('Hi')))
      .thenEvents({ type: 'MessageAppended', turn: 0 }, { type: 'MessageAppended', turn: 1 });
  });

  it("gives the assistant's greeting a turn of its own", () => {
    given()
      .when(append(assistant('How can I help?'), user('Hi')))
      .thenEvents({ type: 'MessageAppended', turn: 1 }, { type: 'MessageAppended', turn: 2 });
  });

  it('raises the history revision once for the whole command', () => {
    given(append(...turns(1)))
      .when(append(...turns(2)))
      .thenEvents(
        { type: 'MessageAppended', historyRevision: 2 },
        { type: 'MessageAppended', historyRevision: 2 },
      );
  });

  it('never gives out the number of a retracted turn again', () => {
    given(append(...turns(1, 3)), rewind({ toTurn: 1 }))
      .when(append(user('Something else')))
      .thenEvents({ type: 'MessageAppended', turn: 4 });
  });

  it('records what the caller says about a message', () => {
    const details = { sentAt: 5, model: 'gpt-4o', receipt: 3 };
    given(append(user('Hi')))
      .when(({ state }) => appendMessages(state, { messages: sent([assistant('Hello')], details) }))
      .thenEvents({ type: 'MessageAppended', ...details });
  });

  it('goes ahead only at the history revision that the caller expects', () => {
    const expecting = (expectedHistoryRevision: number) =>
      given(append(...turns(1))).when(({ state }) =>
        appendMessages(state, { messages: sent([user('Hi')]), expectedHistoryRevision }),
      );
    expecting(1).thenEvents({ type: 'MessageAppended' });
    expecting(0).thenRefused('revision_conflict', 'The history is at revision 1, not 0.');
  });
});

describe('appending a tool result', () => {
  it('puts a late result in the turn of its call, and goes on with the latest turn', () => {
    given(append(user('Look it up'), call('a'), user('Well?')))
      .when(append(result('a'), assistant('Found it.')))
      .thenEvents({ type: 'MessageAppended', turn: 1 }, { type: 'MessageAppended', turn: 2 });
  });

  it('invalidates the summary over the turn that a late result joins', () => {
    given(append(user('Look it up'), call('a'), user('Well?')), summarize(1, 1))
      .when(append(result('a')))
      .thenEvents(
        { type: 'MessageAppended' },
        { type: 'SummariesInvalidated', summaryIds: [4], cause: 'edit' },
      );
  });

  it('answers the newest of two calls with one id, and marks that id as reused', () => {
    given(append(user('Look it up'), call('a'), result('a'), user('Again')))
      .when(append(call('a'), result('a')))
      .thenEvents(
        { type: 'MessageAppended', turn: 2, reusedCalls: [0] },
        { type: 'MessageAppended', turn: 2 },
      );
  });

  it('still finds a call whose text is erased', () => {
    const state = given(append(user('Look it up'), call('a'), user('Well?')), redactTurns([1]))
      .when(append(result('a')))
      .thenEvents({ type: 'MessageAppended', turn: 1 });
    expect(state.head.latestTurn).toBe(2);
  });

  it('refuses a result whose call was never made', () => {
    given(append(user('Hi')))
      .when(append(result('a')))
      .thenRefused(
        'invalid_request',
        'messages[0]: it answers a tool call that is nowhere in the conversation',
      );
  });

  it('refuses a result whose call was rewound', () => {
    given(append(...turns(1), user('Look it up'), call('a')), rewind({ toTurn: 1 }))
      .when(append(result('a')))
      .thenRefused('invalid_request', 'nowhere in the conversation');
  });
});
