import { describe, expect, it } from 'vitest';
import { assignUser, changeMetadata, startConversation } from '../profile/profile.js';
import { toRuns } from '../runs.js';
import { append, assistant, edit, pin, redactText, summarize, turns, user } from '../testing/commands.js';
import { given } from '../testing/given.js';

const secret = 'SK-4821';
const said = append(user(`My key is ${secret}`), assistant('Noted.'), ...turns(2));

describe('redacting a text', () => {
  it('erases each message that holds it, and records a masked copy to stand in', () => {
    const { erasures } = given(said)
      .when(redactText(secret))
      .thenEvents(
        { type: 'ContentErased', cause: 'redaction', historyRevision: 2, turns: [], revisions: [[1, 1]] },
        { type: 'ContentMasked', of: 1, turn: 1, content: user('My key is [redacted]') },
      );
    expect(erasures.holderOf(1)).toBe(6);
  });

  it('masks a version that an edit has replaced, and leaves the current one as it is', () => {
    const { transcript } = given(said, edit(1, user('No key'), assistant('Noted.')))
      .when(redactText(secret))
      .thenEvents({ type: 'ContentErased' }, { type: 'ContentMasked', of: 1 });
    expect(transcript.get(1)?.messages[0]?.revision).toBe(5);
  });

  it('masks a second text in the copy, and erases that copy', () => {
    given(said, redactText(secret))
      .when(redactText('My key'))
      .thenEvents(
        { type: 'ContentErased', revisions: [[6, 6]] },
        { type: 'ContentMasked', of: 1, content: user('[redacted] is [redacted]') },
      );
  });

  it('erases the summary of a masked turn, which may paraphrase the text', () => {
    given(said, summarize(1, 1), summarize(2, 2))
      .when(redactText(secret))
      .thenEvents(
        { type: 'ContentErased', revisions: toRuns([1, 5]) },
        { type: 'ContentMasked', of: 1 },
        { type: 'SummariesInvalidated', summaryIds: [5], cause: 'redaction' },
      );
  });

  it('erases a summary that holds the text, and makes no copy of it', () => {
    given(append(...turns(1)), summarize(1, 1, { text: secret }))
      .when(redactText(secret))
      .thenEvents(
        { type: 'ContentErased', revisions: [[3, 3]] },
        { type: 'SummariesInvalidated', summaryIds: [3] },
      );
  });

  it('masks a pin, which stays, and leaves the history revision as it is', () => {
    const { head } = given(pin(`Use ${secret}`))
      .when(redactText(secret))
      .thenEvents(
        { type: 'ContentErased', historyRevision: 0 },
        { type: 'ContentMasked', of: 1, tokens: 5, content: { text: 'Use [redacted]' } },
      );
    expect(head.pins).toMatchObject([{ pinId: 1, tokens: 5 }]);
  });

  it('masks the metadata, and its own reason', () => {
    given(() => changeMetadata(undefined, JSON.stringify({ key: secret })))
      .when(redactText(secret, `${secret} leaked`))
      .thenEvents(
        { type: 'ContentErased', content: { reason: '[redacted] leaked' } },
        { type: 'ContentMasked', content: { key: '[redacted]' } },
      );
  });

  it('leaves the ids of the conversation and its user, by which it is found', () => {
    given(startConversation({ conversationId: secret, tag: 't' }), () => assignUser(undefined, secret))
      .when(redactText(secret))
      .thenNothing();
  });

  it("leaves the field names of Turnlog's own content", () => {
    given(pin('No nuts')).when(redactText('text')).thenNothing();
  });

  it('records nothing the second time', () => {
    given(said, redactText(secret)).when(redactText(secret)).thenNothing();
  });
});
