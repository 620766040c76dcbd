import { describe, expect, it } from 'vitest';
import { erase } from '../erasure/erase.js';
import { append, assistant, edit, pin, rewind, summarize, turns, user } from '../testing/commands.js';
import { copy, forkOf, start } from '../testing/forks.js';
import { given, Past, type Step } from '../testing/given.js';
import { sharedOccurrences, SharedPart, sharedTurnRedaction } from './shared-redaction.js';

const source = new Past([start('s'), append(...turns(1, 3))]);

function followRedaction(turn: number, of = source): Step {
  return ({ state }) =>
    erase(
      state,
      sharedTurnRedaction(
        new SharedPart(state, [of.state]),
        { turns: [turn], reason: 'Private.' },
        new Map(),
        new Set(),
      ),
    );
}

describe("a relative's redaction of a turn", () => {
  it('erases a shared turn whole, with a reply that was added to it', () => {
    given(start('f'), copy(source, { toMessageId: 'msg_s_2' }), append(assistant('Another.')))
      .when(followRedaction(1))
      .thenEvents({
        type: 'ContentErased',
        turns: [[1, 1]],
        revisions: [
          [2, 2],
          [4, 4],
        ],
      });
  });

  it('leaves a turn that only has the same number', () => {
    given(start('f'), copy(source, { toTurn: 1 }), append(...turns(2)))
      .when(followRedaction(2))
      .thenNothing();
  });

  it('takes only the shared versions of a turn that was written anew, with the summaries that read them', () => {
    const rewritten = [start('f'), copy(source, { toTurn: 1 }), summarize(1, 1), edit(1, user('Mine.'))];
    given(...rewritten)
      .when(followRedaction(1))
      .thenEvents(
        {
          type: 'ContentErased',
          turns: [],
          revisions: [
            [2, 3],
            [5, 5],
          ],
        },
        { type: 'SummariesInvalidated', summaryIds: [5] },
      );
    given(...rewritten, followRedaction(1), summarize(1, 1, { summaryId: 5 }))
      .when(followRedaction(1))
      .thenNothing();
  });

  it('erases the pin of a turn that was rewound before the fork', () => {
    const rewound = new Past([start('s'), append(...turns(1, 2)), pin('Of 2', 2), rewind({ toTurn: 1 })]);
    given(start('f'), copy(rewound))
      .when(followRedaction(2, rewound))
      .thenEvents(
        { type: 'ContentErased', turns: [], revisions: [[4, 4]] },
        { type: 'PinRemoved', pinId: 4 },
      );
  });
});

it("a relative's redaction of a text reaches shared turns, shared pins and what is about those turns", () => {
  const pinned = new Past([start('s'), append(user('One')), pin('Copied')]);
  const { state } = forkOf(
    pinned,
    'f',
    {},
    append(user('Own')),
    pin('Own'),
    pin('Of 1', 1),
    append(user('A quote')),
  );
  const found = [{ of: 2, turn: 1 }, { of: 3 }, { of: 5, turn: 2 }, { of: 6 }, { of: 7 }, { of: 8, turn: 3 }];
  const occurrences = found.map((place) => ({ copy: { ...place, content: '' } }));
  const reached = sharedOccurrences(new SharedPart(state, [pinned.state]), occurrences, new Set([8]));
  expect(reached).toMatchObject([2, 3, 7, 8].map((of) => ({ copy: { of } })));
});
