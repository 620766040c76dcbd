import { describe, it } from 'vitest';
import {
  append,
  edit,
  invalidate,
  redactTurns,
  summarize,
  summaryOf,
  turns,
  user,
} from '../testing/commands.js';
import { given, type Step } from '../testing/given.js';
import { type ClaimedSources, confirmSources, summaryPublished } from './publish.js';

function publish(claim: Partial<ClaimedSources>): Step {
  return ({ state }) => {
    const whole = { firstTurn: 1, lastTurn: 2, sourceHistoryRevision: 1, ...claim };
    const { target, sources } = confirmSources(state, whole);
    const authored = { content: summaryOf('Mine.'), author: 'client', summarizerVersion: 'app' } as const;
    return summaryPublished(target, sources, authored);
  };
}

const threeTurns = append(...turns(1, 3));
const onLeaf = (summaryRevision: number) => publish({ inputs: [{ summaryId: 'sum_t_7', summaryRevision }] });

describe("publishing a client's own summary", () => {
  it('records its text with what it was made from', () => {
    given(threeTurns, summarize(1, 1))
      .when(onLeaf(1))
      .thenEvents({
        type: 'SummaryPublished',
        firstTurn: 1,
        lastTurn: 2,
        inputs: [{ summaryId: 7, summaryRevision: 1 }],
        content: { text: 'Mine.' },
      });
  });

  it('allows changes to turns that it does not read', () => {
    given(threeTurns, edit(3, user('Hi')))
      .when(publish({}))
      .thenEvents({ type: 'SummaryPublished', sourceHistoryRevision: 1 });
  });

  it('notes the turns of its range that are erased', () => {
    given(threeTurns, redactTurns([2]))
      .when(publish({ sourceHistoryRevision: 2 }))
      .thenEvents({ type: 'SummaryPublished', missingTurns: [[2, 2]] });
  });

  it('refuses it where one of its turns has changed since', () => {
    given(threeTurns, edit(2, user('Hi')))
      .when(publish({}))
      .thenRefused('source_changed', 'Turn 2 changed at history revision 2.');
  });

  it('refuses an input that is invalid, or has been rebuilt since', () => {
    const invalid = [threeTurns, summarize(1, 1), invalidate(7)];
    given(...invalid)
      .when(onLeaf(1))
      .thenRefused('source_changed', 'inputs[0] is now invalid');
    given(...invalid, summarize(1, 1, { summaryId: 7 }))
      .when(onLeaf(1))
      .thenRefused('source_changed', 'inputs[0] is now at revision 2');
  });

  it.each([
    ['a range that runs backwards', { firstTurn: 3 }, 'must not be before firstTurn'],
    ['a turn that is not there yet', { lastTurn: 4 }, 'the conversation ends at turn 3'],
    ['a history revision that is not there yet', { sourceHistoryRevision: 3 }, 'the history is only at 2'],
    ['a range with no text left', { lastTurn: 1, sourceHistoryRevision: 2 }, 'all retracted or erased'],
  ])('refuses %s', (_, claim, words) => {
    given(threeTurns, redactTurns([1]))
      .when(publish(claim))
      .thenRefused('invalid_request', words);
  });
});
