import { describe, it } from 'vitest';
import { toRuns } from '../runs.js';
import { append, pin, redactText, redactTurns, summarize, turns } from '../testing/commands.js';
import { given, type Step } from '../testing/given.js';
import { eraseAgain } from './erase-again.js';

/** The lost redaction had erased these events, and these in the stream of receipts. */
function again(revisions: number[], receiptRevisions: number[] = []): Step {
  return ({ state, events }) => {
    const erased = events.filter(({ revision }) => revisions.includes(revision));
    return eraseAgain(state, erased, receiptRevisions);
  };
}

const threeTurns = append(...turns(1, 3));

describe('repeating a redaction on a restored backup', () => {
  it('erases the whole turn of an erased message, with its summary', () => {
    given(threeTurns, summarize(2, 2))
      .when(again([3]))
      .thenEvents(
        { type: 'ContentErased', cause: 'redaction', turns: [[2, 2]], revisions: toRuns([3, 4, 7]) },
        { type: 'SummariesInvalidated', summaryIds: [7] },
      );
  });

  it('erases and invalidates an erased summary', () => {
    given(threeTurns, summarize(2, 2))
      .when(again([7]))
      .thenEvents(
        { type: 'ContentErased', turns: [], revisions: [[7, 7]] },
        { type: 'SummariesInvalidated', summaryIds: [7] },
      );
  });

  it('removes a pin whose masked copy was erased', () => {
    given(pin('Use SK-4821'), redactText('SK-4821'))
      .when(again([3]))
      .thenEvents({ type: 'ContentErased', revisions: [[3, 3]] }, { type: 'PinRemoved', pinId: 1 });
  });

  it('erases the inputs of prompts, once', () => {
    given(threeTurns, again([], [4]))
      .when(again([], [4, 5]))
      .thenEvents({ type: 'ContentErased', receiptRevisions: [[5, 5]] });
  });

  it.each([
    ['erased', redactTurns([2])],
    ['masked', redactText('Question 2')],
  ])('records nothing for a message that the backup has %s already', (_, redaction) => {
    given(threeTurns, redaction)
      .when(again([3]))
      .thenNothing();
  });
});
