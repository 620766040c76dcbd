import { describe, expect, it } from 'vitest';
import { append, rewind, summarize, system, turns } from '../testing/commands.js';
import { given } from '../testing/given.js';

const threeTurns = append(...turns(1, 3));

describe('rewinding', () => {
  it('keeps the named turn whole, and retracts every later one', () => {
    const { head, transcript } = given(threeTurns)
      .when(rewind({ toTurn: 1 }))
      .thenEvents({ type: 'HistoryRewound', turn: 1, keptMessages: 2, historyRevision: 2 });
    expect(head.latestTurn).toBe(1);
    expect(transcript.get(3)).toMatchObject({ messages: [], superseded: [5, 6] });
  });

  it('keeps the named message, and retracts the rest of its turn too', () => {
    given(threeTurns)
      .when(rewind({ toMessageId: 'msg_t_3' }))
      .thenEvents({ type: 'HistoryRewound', turn: 2, keptMessages: 1 });
  });

  it('keeps only the instructions for turn 0', () => {
    const { head, transcript } = given(append(system('Be brief.')), threeTurns)
      .when(rewind({ toTurn: 0 }))
      .thenEvents({ type: 'HistoryRewound', turn: 0, keptMessages: 1 });
    expect([head.latestTurn, transcript.instructions.length]).toEqual([0, 1]);
  });

  it('records nothing where nothing follows', () => {
    given(threeTurns)
      .when(rewind({ toTurn: 3 }))
      .thenNothing();
  });

  it('invalidates the summaries of retracted turns, but not that of a turn that stays whole', () => {
    given(threeTurns, summarize(1, 1), summarize(2, 2))
      .when(rewind({ toTurn: 1 }))
      .thenEvents(
        { type: 'HistoryRewound' },
        { type: 'SummariesInvalidated', summaryIds: [8], cause: 'rewind' },
      );
  });

  it('invalidates the summary of a turn that it shortens', () => {
    given(threeTurns, summarize(1, 1), summarize(2, 2))
      .when(rewind({ toMessageId: 'msg_t_1' }))
      .thenEvents({ type: 'HistoryRewound' }, { type: 'SummariesInvalidated', summaryIds: [7, 8] });
  });

  it.each([
    ['no target', {}, 'invalid_request', 'give either toTurn or toMessageId'],
    ['two targets', { toTurn: 1, toMessageId: 'msg_t_1' }, 'invalid_request', 'give either'],
    ['a turn that does not exist', { toTurn: 4 }, 'not_found', 'toTurn: turn 4 does not exist'],
    ['a retracted turn', { toTurn: 3 }, 'not_found', 'turn 3 was retracted'],
    ['a retracted message', { toMessageId: 'msg_t_5' }, 'not_found', 'no such message'],
    ['a message of another conversation', { toMessageId: 'msg_x_1' }, 'not_found', 'no such message'],
    ['a history that has moved on', { toTurn: 1, expectedHistoryRevision: 1 }, 'revision_conflict', 'not 1'],
  ] as const)('refuses %s', (_, command, code, words) => {
    given(threeTurns, rewind({ toTurn: 2 }))
      .when(rewind(command))
      .thenRefused(code, words);
  });
});
