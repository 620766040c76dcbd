import { describe, it } from 'vitest';
import {
  append,
  assistant,
  call,
  edit,
  redactText,
  redactTurns,
  result,
  rewind,
  sent,
  summarize,
  system,
  turns,
  user,
} from '../testing/commands.js';
import { given, type Step } from '../testing/given.js';
import { appendMessages } from '../turns/append.js';
import { HiddenVersions, turnsWithHidden } from './hidden-versions.js';
import { type ResendCommand, resendHistory } from './resend.js';

function resend(history: object[], options: Partial<ResendCommand> = {}): Step {
  return ({ state, events, messages }) => {
    const hiddenTurns = turnsWithHidden(state).map(({ turn }) => turn);
    const versions = events.flatMap(({ type, revision, data }) =>
      (type === 'MessageAppended' || type === 'MessageEdited') && hiddenTurns.includes(data.turn)
        ? { revision, turn: data.turn, header: data, message: messages.get(revision) }
        : [],
    );
    const command = { messages: sent(history), maxMessages: 100, ...options };
    return resendHistory(state, command, messages, new HiddenVersions(state, versions));
  };
}

const threeTurns = append(...turns(1, 3));

describe('resending a history', () => {
  it('appends all of it to an empty conversation', () => {
    given()
      .when(resend([system('Be brief.'), user('Hi')]))
      .thenEvents({ type: 'MessageAppended', turn: 0 }, { type: 'MessageAppended', turn: 1 });
  });

  it('records nothing where it is the stored one', () => {
    given(threeTurns)
      .when(resend(turns(1, 3)))
      .thenNothing();
  });

  it('takes a message in another spelling for the stored one', () => {
    given(append(...turns(1)))
      .when(
        resend([{ role: 'user', content: [{ type: 'text', text: 'Question 1' }] }, assistant('Answer 1')]),
      )
      .thenNothing();
  });

  it('appends only the messages that are new', () => {
    given(threeTurns)
      .when(resend([...turns(1, 3), user('Question 4')]))
      .thenEvents({ type: 'MessageAppended', turn: 4, content: user('Question 4') });
  });

  it('edits a message that differs, and invalidates its summary', () => {
    given(threeTurns, summarize(1, 2))
      .when(resend([...turns(1), user('Question 2'), assistant('A better answer'), ...turns(3)]))
      .thenEvents({ type: 'MessageEdited', messageId: 4 }, { type: 'SummariesInvalidated', summaryIds: [7] });
  });

  it('retracts what follows a last message that differs', () => {
    given(threeTurns)
      .when(resend([...turns(1), user('Another question')]))
      .thenEvents(
        { type: 'HistoryRewound', turn: 2 },
        { type: 'TurnShortened', turn: 2, keptMessages: 1 },
        { type: 'MessageEdited', messageId: 3 },
      );
  });

  it('takes a history that lacks only the last reply for a regenerate', () => {
    given(threeTurns)
      .when(resend([...turns(1, 2), user('Question 3')]))
      .thenEvents({ type: 'TurnShortened', turn: 3, keptMessages: 1 });
  });

  it('edits instructions that differ, and keeps them where none are sent', () => {
    const instructed = given(append(system('Be brief.'), ...turns(1)));
    instructed.when(resend([system('Be kind.'), ...turns(1)])).thenEvents({ type: 'MessageEdited', turn: 0 });
    instructed.when(resend(turns(1))).thenNothing();
  });

  it('keeps a reply marked as cut off where the client holds even less of it', () => {
    const cutOff: Step = ({ state }) =>
      appendMessages(state, { messages: sent([assistant('Once upon a time')], { finish: 'stopped' }) });
    given(append(user('A story')), cutOff)
      .when(resend([user('A story'), assistant('Once upon')]))
      .thenEvents({ type: 'MessageEdited', finish: 'stopped' });
  });

  it('refuses a result without its call', () => {
    given(threeTurns)
      .when(resend([...turns(1, 3), result('a')]))
      .thenRefused('invalid_request', 'messages[6]: it answers a tool call that is not among the messages');
  });

  it('refuses a history that has moved on', () => {
    given(threeTurns)
      .when(resend(turns(1, 3), { expectedHistoryRevision: 0 }))
      .thenRefused('revision_conflict', 'The history is at revision 1, not 0.');
  });
});

describe('resending part of a history', () => {
  const withTools = append(user('Question 1'), call('a'), result('a'), assistant('Answer 1'), ...turns(2));

  it('keeps the turns before a window on the newest messages', () => {
    given(threeTurns)
      .when(resend([...turns(3), user('Question 4')]))
      .thenEvents({ type: 'MessageAppended', turn: 4 });
  });

  it('keeps the start of a turn that the window cuts', () => {
    given(withTools)
      .when(resend([result('a'), assistant('Answer 1'), ...turns(2), user('Question 3')]))
      .thenEvents({ type: 'MessageAppended', turn: 3 });
  });

  it('records nothing for a stale tab, not even its instructions', () => {
    given(append(system('Be brief.')), threeTurns)
      .when(resend([system('Be kind.'), ...turns(1, 2)]))
      .thenNothing();
  });

  it.each([{ regenerate: true }, { expectedHistoryRevision: 1 }])(
    'retracts the later turns with %o',
    (options) => {
      given(threeTurns)
        .when(resend(turns(1, 2), options))
        .thenEvents({ type: 'HistoryRewound', turn: 2, keptMessages: 2 });
    },
  );

  it('keeps a turn that was left out, unless the caller names the history revision', () => {
    const history = [...turns(1), ...turns(3), user('Question 4')];
    given(threeTurns).when(resend(history)).thenEvents({ type: 'MessageAppended', turn: 4 });
    given(threeTurns)
      .when(resend(history, { expectedHistoryRevision: 1 }))
      .thenEvents({ type: 'TurnShortened', turn: 2, keptMessages: 0 }, { type: 'MessageAppended', turn: 4 });
  });

  it('keeps the tool calls that were pruned from an older turn, unless the caller names the history revision', () => {
    given(withTools)
      .when(resend([...turns(1, 2), user('Question 3')]))
      .thenEvents({ type: 'MessageAppended', turn: 3 });
    given(withTools)
      .when(resend(turns(1, 2), { expectedHistoryRevision: 1 }))
      .thenEvents(
        { type: 'TurnShortened', turn: 1, keptMessages: 2 },
        { type: 'MessageEdited', messageId: 2 },
      );
  });

  it('refuses the second half of a history that was split to fit the limit', () => {
    given(threeTurns)
      .when(resend(turns(4, 6), { maxMessages: 6 }))
      .thenRefused('revision_conflict', 'none of them is stored');
  });
});

describe('resending after a text was redacted', () => {
  const [secret, reply] = [
    user('My card is 4111-2222, please keep it.'),
    assistant('I have saved your card.'),
  ];
  const redacted = [append(...turns(1), secret, reply), redactText('4111-2222')];

  it('does not bring the text back', () => {
    given(...redacted)
      .when(resend([...turns(1), secret, reply, user('Thanks')]))
      .thenEvents({ type: 'MessageAppended', turn: 3, content: user('Thanks') });
  });

  it('records a copy masked where its turn was rewound since', () => {
    given(...redacted, rewind({ toTurn: 1 }))
      .when(resend([...turns(1), secret, reply]))
      .thenEvents(
        { type: 'MessageAppended', content: user('My card is [redacted], please keep it.') },
        { type: 'MessageAppended', content: reply },
      );
  });

  it('records a copy masked where its message was edited since', () => {
    given(...redacted, edit(2, user('No card today.'), reply))
      .when(resend([...turns(1), secret, reply]))
      .thenEvents({ type: 'MessageEdited', content: user('My card is [redacted], please keep it.') });
  });

  it('masks the text in instructions that have changed', () => {
    given(append(system('It is Monday. The door code is 4111-2222 for all staff.')), redactText('4111-2222'))
      .when(resend([system('It is Wednesday. The door code is 4111-2222 for all staff.')]))
      .thenEvents({
        type: 'MessageEdited',
        content: system('It is Wednesday. The door code is [redacted] for all staff.'),
      });
  });

  it('stores an edit that no longer holds the text', () => {
    given(...redacted)
      .when(resend([...turns(1), user('I will pay cash.'), reply]))
      .thenEvents({ type: 'MessageEdited', content: user('I will pay cash.') });
  });

  it('refuses an edit that seems to still hold the text', () => {
    given(...redacted)
      .when(resend([...turns(1), user('My card is 4111-2222, please keep it safe for me.'), reply]))
      .thenRefused('revision_conflict', 'messages[2]: it may repeat text that was erased from turn 2');
  });
});

describe('resending after a turn was erased', () => {
  it('does not bring the turn back', () => {
    given(threeTurns, redactTurns([2]))
      .when(resend([...turns(1, 3), user('Thanks')]))
      .thenEvents({ type: 'MessageAppended', turn: 4 });
  });

  it('ignores whatever stands in its place, where the history goes on past it', () => {
    given(threeTurns, redactTurns([2]))
      .when(
        resend([...turns(1), user('(removed by the app)'), assistant('(removed by the app)'), ...turns(3)]),
      )
      .thenNothing();
  });

  it('accepts a history that leaves it out', () => {
    given(threeTurns, redactTurns([2]))
      .when(resend([...turns(1), ...turns(3)]))
      .thenNothing();
  });

  it('stores a question of another length in the place of the last turn', () => {
    given(threeTurns, redactTurns([3]))
      .when(resend([...turns(1, 2), user('Something else entirely')]))
      .thenEvents({ type: 'TurnShortened', turn: 3 }, { type: 'MessageEdited', messageId: 5 });
  });

  it('refuses another reply to the erased question', () => {
    given(threeTurns, redactTurns([3]))
      .when(resend([...turns(1, 2), user('Question 3'), assistant('A reply of another length')]))
      .thenRefused('revision_conflict', 'messages[5]: it may repeat text that was erased from turn 3');
  });

  it('refuses a copy of it once it is rewound', () => {
    given(threeTurns, redactTurns([3]), rewind({ toTurn: 2 }))
      .when(resend(turns(1, 3)))
      .thenRefused('revision_conflict', 'it may repeat text that was erased from turn 3');
  });

  it('refuses a window that only erased messages could place', () => {
    given(threeTurns, redactTurns([1, 2, 3]))
      .when(resend(turns(3)))
      .thenRefused('revision_conflict', 'they cannot be lined up with the stored history');
  });
});
