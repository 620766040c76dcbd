import { describe, expect, it } from 'vitest';
import { isValid, versionsOf } from '../state/summary-tree.js';
import { append, call, edit, redactText, redactTurns, result, rewind, user } from '../testing/commands.js';
import { given, Past, type Step } from '../testing/given.js';
import {
  exchanges,
  longTurn,
  messagesReadBy,
  nameOf,
  output,
  summaryNamed,
  work,
} from '../testing/long-turn.js';

/** Its span summaries are 2-5 and 6-9 under 2-9, and 10-13. */
const summarized = [longTurn(7), work()];
const request = user('Fix the build.');

function invalidAfter(...steps: Step[]): string[] {
  return new Past([...summarized, ...steps]).state.summaries
    .all()
    .filter((one) => !isValid(one))
    .map(nameOf);
}

/** The summaries that have lost the text of every revision. */
function erasedAfter(...steps: Step[]): string[] {
  const past = new Past([...summarized, ...steps]);
  return past.state.summaries
    .all()
    .filter((summary) => versionsOf(summary).every(({ revision }) => !past.contentOf(revision)))
    .map(nameOf);
}

function withResult(n: number, text: string): Step {
  return edit(
    1,
    request,
    ...exchanges(1, n - 1),
    call(`c${n}`),
    result(`c${n}`, output(text)),
    ...exchanges(n + 1, 7),
  );
}

describe('a change to a long turn', () => {
  it('invalidates no span summary if it only appends', () => {
    given(...summarized)
      .when(append(...exchanges(8)))
      .thenEvents({ type: 'MessageAppended' }, { type: 'MessageAppended' });
  });

  it('invalidates the one whose message it edits, with its dependents', () => {
    expect(invalidAfter(withResult(3, 'Changed.'))).toEqual(['6-9', '2-9']);
    expect(invalidAfter(edit(1, user('Fix it.'), ...exchanges(1, 7)))).toEqual([]);
  });

  it('invalidates only the leaf where it edits a message that no span holds', () => {
    expect(invalidAfter(append(user('Go on.')), work(), withResult(7, 'Changed.'))).toEqual(['turns 1-1']);
  });

  it('invalidates those that it shortens', () => {
    expect(invalidAfter(edit(1, request, ...exchanges(1, 5)))).toEqual(['10-13']);
  });

  it('rebuilds what a rewind leaves of a span, and drops those that it empties', () => {
    const back = rewind({ toMessageId: 'msg_t_7' });
    expect(invalidAfter(back)).toEqual(['6-9', '2-9', '10-13']);
    const { state } = new Past([...summarized, back, work()]);
    expect(state.summaries.spansIn(1).filter(isValid).map(nameOf)).toEqual(['2-9']);
    expect(state.summaries.spansIn(1)).toHaveLength(1);
    expect(messagesReadBy(state, summaryNamed(state, '6-9'))).toEqual([6, 7]);
  });

  it('drops all of them where a rewind retracts the turn', () => {
    const { state } = new Past([...summarized, rewind({ toTurn: 0 })]);
    expect([state.summaries.spansIn(1), state.summaries.rebuildable()]).toEqual([[], []]);
  });
});

describe('a late or repeated result', () => {
  const again = append(result('c1', 'It timed out after all.'));
  const lateId = 20;

  it('invalidates the span that holds its call, which then reads it too', () => {
    expect(invalidAfter(again)).toEqual(['2-5', '2-9']);
    const { state } = new Past([...summarized, again, work()]);
    expect(messagesReadBy(state, summaryNamed(state, '2-5'))).toEqual([2, 3, 4, 5, lateId]);
  });

  it('invalidates that span again when it is retracted', () => {
    expect(invalidAfter(again, work(), rewind({ toMessageId: 'msg_t_15' }))).toEqual(['2-5', '2-9']);
  });

  it('belongs to the newer call where an id is used again', () => {
    const { state } = new Past([...summarized, append(call('c1')), append(result('c1'))]);
    expect(state.summaries.rebuildable()).toEqual([]);
    expect(messagesReadBy(state, summaryNamed(state, '2-5'))).toEqual([2, 3, 4, 5]);
  });

  it('takes that span with it when it is redacted, also after it was retracted', () => {
    const retracted = [again, work(), rewind({ toMessageId: 'msg_t_15' }), work()];
    expect(erasedAfter(...retracted, redactText('timed out'))).toEqual(['2-5', '2-9']);
  });
});

describe('an erasure', () => {
  it('of a text reaches only the span summaries that read it', () => {
    expect(erasedAfter(redactText('Result 3.'))).toEqual(['6-9', '2-9']);
    expect(invalidAfter(redactText('Result 3.'))).toEqual(['6-9', '2-9']);
    expect(invalidAfter(redactText('Fix the build'))).toEqual([]);
  });

  it('of a text reaches those that read a version which was edited since', () => {
    const edits = [withResult(5, 'A secret.'), work(), withResult(5, 'Nothing.'), work()];
    expect(erasedAfter(...edits, redactText('A secret'))).toEqual(['10-13']);
  });

  it('of a text reaches one that a rewind has emptied, and none that closed after the rewind', () => {
    const retried = [rewind({ toMessageId: 'msg_t_9' }), append(...exchanges(8, 10)), work()];
    expect(erasedAfter(...retried, redactText('Result 5.'))).toEqual(['10-13']);
    const retriedInSpan = [
      append(...exchanges(8)),
      rewind({ toMessageId: 'msg_t_15' }),
      append(...exchanges(9, 10)),
      work(),
    ];
    expect(erasedAfter(...retriedInSpan, redactText('Result 8.'))).toEqual([]);
  });

  it('of the turn reaches them all, and the turn gets new ones as it goes on', () => {
    expect(erasedAfter(redactTurns([1]))).toEqual(['2-5', '6-9', '2-9', '10-13']);
    const { state } = new Past([...summarized, redactTurns([1]), append(...exchanges(8, 10)), work()]);
    expect(state.summaries.spansIn(1)).toMatchObject([{ level: 0, current: { missingTurns: [[1, 1]] } }]);
  });

  it('leaves no span summaries that overlap, where an edit fills the erased turn again', () => {
    const { state } = new Past([...summarized, redactTurns([1]), withResult(1, 'New.'), work()]);
    expect(state.summaries.spansIn(1).map(nameOf)).toEqual(['2-9', '10-13']);
    expect(state.summaries.all().filter(isValid)).toHaveLength(4);
  });
});
