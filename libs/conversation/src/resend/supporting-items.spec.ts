import { describe, it } from 'vitest';
import { parseMessage } from '#messages';
import { assistant, user } from '../testing/commands.js';
import { given, type Step } from '../testing/given.js';
import { appendMessages } from '../turns/append.js';
import { HiddenVersions } from './hidden-versions.js';
import { resendHistory } from './resend.js';

const itemsOf = (items: object[]) =>
  items.map((item) => ({ message: parseMessage('openai-responses', JSON.stringify(item)), path: [] }));
const append = (...items: object[]): Step => {
  return ({ state }) => appendMessages(state, { messages: itemsOf(items) });
};
const resend = (items: object[], expectedHistoryRevision?: number): Step => {
  const command = { messages: itemsOf(items), maxMessages: 1000, expectedHistoryRevision };
  return ({ state, messages }) => resendHistory(state, command, messages, new HiddenVersions(state, []));
};

const reasoning = (number: number) => ({ type: 'reasoning', id: `rs_${number}`, summary: [] });
const search = (query?: string) => ({ type: 'web_search_call', id: 'ws_1', action: { query } });
const [question, answer, next] = [user('Rain?'), assistant('Yes.'), user('Snow?')];

describe('resending the items of a response', () => {
  it.each([
    ['left out', []],
    ['respelled', [reasoning(1), search()]],
  ])('keeps the reasoning and hosted calls that the client has %s', (_, own) => {
    given(append(question, reasoning(1), search('rain'), answer))
      .when(resend([question, ...own, answer, next]))
      .thenEvents({ type: 'MessageAppended', turn: 2 });
  });

  it('drops them with a reply that has changed', () => {
    given(append(question, reasoning(1), answer))
      .when(resend([question, assistant('No.')]))
      .thenEvents({ type: 'TurnShortened' }, { type: 'MessageEdited', content: assistant('No.') });
  });

  it('drops them for a caller who names the revision', () => {
    given(append(question, reasoning(1), answer))
      .when(resend([question, answer], 1))
      .thenEvents({ type: 'TurnShortened' }, { type: 'MessageEdited' });
  });

  it('places a window that begins with one, however many others follow', () => {
    const turns = Array.from({ length: 80 }, (_, at) => [
      user(`Day ${at}?`),
      reasoning(at),
      assistant(`Dry ${at}.`),
    ]);
    given(append(...turns.flat()))
      .when(resend([...turns.flat().slice(4), next]))
      .thenEvents({ type: 'MessageAppended', turn: 81 });
  });
});
