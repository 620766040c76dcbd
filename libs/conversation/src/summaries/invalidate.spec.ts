import { describe, expect, it } from 'vitest';
import { append, edit, invalidate, rewind, summarize, turns, user } from '../testing/commands.js';
import { given, Past } from '../testing/given.js';

const [firstLeaf, secondLeaf, rollUp] = [7, 8, 9];
const tree = [
  append(...turns(1, 3)),
  summarize(1, 1),
  summarize(2, 2),
  summarize(1, 2, { inputIds: [firstLeaf, secondLeaf] }),
];

describe('invalidating a summary', () => {
  it('by command holds it and its dependents until another command rebuilds them', () => {
    const { summaries } = given(...tree)
      .when(invalidate(firstLeaf, 'It lost a rule.'))
      .thenEvents({
        type: 'SummariesInvalidated',
        summaryIds: [firstLeaf],
        cause: 'command',
        content: { reason: 'It lost a rule.' },
      });
    const held = { held: true, current: { invalidation: { causedBy: firstLeaf } } };
    expect(summaries.rebuildable()).toMatchObject([
      { summaryId: firstLeaf, ...held },
      { summaryId: rollUp, ...held },
    ]);
  });

  it('by an edit leaves it to be rebuilt unasked', () => {
    const { summaries } = new Past([...tree, edit(1, user('Hi'))]).state;
    expect(summaries.rebuildable()).toMatchObject([{ held: false }, { held: false }]);
  });

  it('twice keeps the first cause', () => {
    const { summaries } = new Past([...tree, edit(1, user('Hi')), invalidate(firstLeaf)]).state;
    expect(summaries.get(firstLeaf)?.current.invalidation?.cause).toBe('edit');
  });

  it('does not rebuild one that has no source left', () => {
    const { summaries } = new Past([...tree, rewind({ toTurn: 1 })]).state;
    expect(summaries.rebuildable()).toMatchObject([{ summaryId: rollUp }]);
  });

  it('refuses an unknown id', () => {
    given(...tree)
      .when(invalidate(1))
      .thenRefused('not_found', 'no such summary');
  });
});
