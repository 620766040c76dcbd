import { describe, expect, it } from 'vitest';
import { parseMessage } from '#messages';
import {
  append,
  assistant,
  call,
  edit,
  result,
  rewind,
  sent,
  summarize,
  system,
  turns,
  user,
} from '../testing/commands.js';
import { given, type Step } from '../testing/given.js';
import { appendMessages } from './append.js';
import { editTurn, replaceInstructions } from './edit.js';

const threeTurns = append(...turns(1, 3));

describe('editing a turn', () => {
  it('records a new version of only the message that differs, and keeps later turns', () => {
    const state = given(threeTurns)
      .when(edit(2, user('Question 2'), assistant('A better answer')))
      .thenEvents({ type: 'MessageEdited', turn: 2, messageId: 4, content: assistant('A better answer') });
    expect(state.head.latestTurn).toBe(3);
    expect(state.transcript.get(2)).toMatchObject({
      messages: [{ revision: 3 }, { revision: 7 }],
      superseded: [4],
    });
  });

  it('records nothing where nothing differs', () => {
    given(threeTurns)
      .when(edit(2, ...turns(2)))
      .thenNothing();
  });

  it('appends the messages that the turn gains', () => {
    given(threeTurns)
      .when(edit(2, ...turns(2), assistant('One more thing')))
      .thenEvents({ type: 'MessageAppended', turn: 2 });
  });

  it('shortens a turn that loses messages', () => {
    given(threeTurns)
      .when(edit(2, user('Question 2')))
      .thenEvents({ type: 'TurnShortened', turn: 2, keptMessages: 1 });
  });

  it('keeps the time and the model of a message that only moves', () => {
    const reply: Step = ({ state }) =>
      appendMessages(state, { messages: sent([assistant('Found it.')], { sentAt: 5, model: 'gpt-4o' }) });
    given(append(user('Look it up'), call('a'), result('a')), reply)
      .when(edit(1, user('Look it up'), assistant('Found it.')))
      .thenEvents(
        { type: 'TurnShortened', keptMessages: 2 },
        { type: 'MessageEdited', messageId: 2, sentAt: 5, model: 'gpt-4o' },
      );
  });

  it('keeps a message as it is stored where the caller read it in another format and left it alone', () => {
    const thinking = { type: 'thinking', thinking: 'Hm.', signature: 'signed' };
    const json = JSON.stringify({ role: 'assistant', content: [thinking, { type: 'text', text: 'Hello' }] });
    const reply: Step = ({ state }) =>
      appendMessages(state, { messages: [{ message: parseMessage('anthropic', json), path: [] }] });
    given(append(user('Hi')), reply)
      .when(edit(1, user('Good morning'), assistant('Hello')))
      .thenEvents({ type: 'MessageEdited', messageId: 1 });
  });

  it('invalidates the summary that reads the turn, and no other', () => {
    given(threeTurns, summarize(1, 1), summarize(2, 2))
      .when(edit(2, user('Another question'), assistant('Answer 2')))
      .thenEvents(
        { type: 'MessageEdited' },
        { type: 'SummariesInvalidated', summaryIds: [8], cause: 'edit' },
      );
  });

  it('lets a greeting begin with the assistant', () => {
    given(append(assistant('Hello'), user('Hi')))
      .when(edit(1, assistant('Welcome')))
      .thenEvents({ type: 'MessageEdited', turn: 1 });
  });

  it.each([
    ['a turn that does not exist', edit(4, user('Hi')), 'turn 4 does not exist; the latest is 2'],
    ['a retracted turn', edit(3, user('Hi')), 'turn 3 was retracted'],
    ['the instructions', edit(0, system('Be kind.')), 'turn 0 does not exist'],
  ])('refuses %s', (_, command, words) => {
    given(append(system('Be brief.')), threeTurns, rewind({ toTurn: 2 }))
      .when(command)
      .thenRefused('not_found', words);
  });

  it.each([
    ['a turn without its user message', [assistant('Hello')], 'a turn begins with its user message'],
    ['a second user message', [user('Hi'), user('Bye')], 'messages[1].role: a second user message'],
    ['a result without its call', [user('Hi'), result('a')], 'a tool call that is not in this turn'],
  ])('refuses %s', (_, messages, words) => {
    given(append(user('Look it up'), call('a'), ...turns(2)))
      .when(edit(2, ...messages))
      .thenRefused('invalid_request', words);
  });

  it('refuses an edit of a history that has moved on', () => {
    const command = { turn: 1, messages: sent([user('Hi')]), expectedHistoryRevision: 0 };
    given(threeTurns)
      .when(({ state, messages }) => editTurn(state, command, messages))
      .thenRefused('revision_conflict', 'The history is at revision 1, not 0.');
  });
});

describe('replacing the instructions', () => {
  const instruct =
    (text: string | null): Step =>
    ({ state, messages }) =>
      replaceInstructions(state, text, messages);

  it('leaves the history revision as it is, so that no writer of messages conflicts', () => {
    given(threeTurns, instruct('Be brief.'))
      .when(instruct('Be kind.'))
      .thenEvents({ type: 'MessageEdited', turn: 0, historyRevision: 1 });
  });

  it('records nothing for the same text', () => {
    given(instruct('Be brief.')).when(instruct('Be brief.')).thenNothing();
  });

  it('removes them for null', () => {
    given(instruct('Be brief.'))
      .when(instruct(null))
      .thenEvents({ type: 'TurnShortened', turn: 0, keptMessages: 0 });
  });
});
