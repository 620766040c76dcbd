import { describe, expect, it } from 'vitest';
import { toRuns } from '../runs.js';
import {
  append,
  assistant,
  edit,
  invalidate,
  pin,
  redactText,
  redactTurns,
  rewind,
  summarize,
  turns,
  user,
} from '../testing/commands.js';
import { given, type Step } from '../testing/given.js';
import type { PromptInput } from './erase-inputs.js';

const threeTurns = append(...turns(1, 3));

describe('redacting turns', () => {
  it('erases their messages, which keep their places', () => {
    const { transcript } = given(threeTurns)
      .when(redactTurns([2]))
      .thenEvents({
        type: 'ContentErased',
        cause: 'redaction',
        historyRevision: 2,
        turns: [[2, 2]],
        revisions: [[3, 4]],
        content: { reason: 'Private.' },
      });
    expect(transcript.get(2)).toMatchObject({ tokens: 0, messages: [{ erased: true }, { erased: true }] });
  });

  it('erases the earlier versions of an edited message', () => {
    given(threeTurns, edit(3, user('Question 3'), assistant('A better answer')))
      .when(redactTurns([3]))
      .thenEvents({ type: 'ContentErased', revisions: [[5, 7]] });
  });

  it('erases a retracted turn', () => {
    given(threeTurns, rewind({ toTurn: 2 }))
      .when(redactTurns([3]))
      .thenEvents({ type: 'ContentErased', revisions: [[5, 6]] });
  });

  it('erases the masked copy that stands in for a message', () => {
    const { erasures } = given(append(user('My code is 4821')), redactText('4821'))
      .when(redactTurns([1]))
      .thenEvents({ type: 'ContentErased', revisions: [[3, 3]] });
    expect(erasures.holderOf(1)).toBeUndefined();
  });

  it('erases and invalidates the summary that read them, and erases what was built on it', () => {
    given(threeTurns, summarize(1, 1), summarize(2, 2), summarize(1, 2, { inputIds: [7, 8] }))
      .when(redactTurns([2]))
      .thenEvents(
        { type: 'ContentErased', revisions: toRuns([3, 4, 8, 9]) },
        { type: 'SummariesInvalidated', summaryIds: [8], cause: 'redaction' },
      );
  });

  it('erases every revision of that summary, and the reason for which it was invalidated', () => {
    given(threeTurns, summarize(3, 3), invalidate(7), summarize(3, 3, { summaryId: 7 }))
      .when(redactTurns([3]))
      .thenEvents({ type: 'ContentErased', revisions: [[5, 9]] }, { type: 'SummariesInvalidated' });
  });

  it('erases and removes the pins that came from them', () => {
    const { head } = given(threeTurns, pin('From 3', 3), pin('From 1', 1))
      .when(redactTurns([3]))
      .thenEvents({ type: 'ContentErased', revisions: [[5, 7]] });
    expect(head.pins).toMatchObject([{ pinId: 8 }]);
  });

  it('masks all that a repair says about them, but its quotes of other turns', () => {
    const quotes = [
      { turn: 1, source: 1, role: 'user' as const },
      { turn: 2, source: 3, role: 'user' as const },
    ];
    const repair: Step = {
      type: 'RepairStarted',
      data: { summaryId: 7, origins: [7], plan: [7], quotes, forbiddenCount: 1 },
      content: JSON.stringify({
        reason: 'Lost.',
        mustInclude: ['Question 1', 'Question 2'],
        mustNotInclude: ['No'],
      }),
    };
    const mark = '[redacted]';
    given(threeTurns, summarize(1, 2), repair)
      .when(redactTurns([2]))
      .thenEvents(
        { type: 'ContentErased', revisions: toRuns([3, 4, 7, 8]) },
        {
          type: 'ContentMasked',
          of: 8,
          content: { reason: mark, mustInclude: ['Question 1', mark], mustNotInclude: [mark] },
        },
        { type: 'SummariesInvalidated' },
      );
  });

  it('records nothing the second time, and keeps a summary that was rebuilt without them', () => {
    given(threeTurns, redactTurns([2]), summarize(1, 2))
      .when(redactTurns([2]))
      .thenNothing();
  });

  it('refuses a turn that never existed', () => {
    given(threeTurns)
      .when(redactTurns([1, 4]))
      .thenRefused('not_found', 'turns[1]: there is no turn 4.');
  });
});

describe('redacting turns for which prompts were recorded', () => {
  const inputs: PromptInput[] = [
    { revision: 1, kind: 'documents', turns: new Set([1, 2]) },
    { revision: 2, kind: 'tools', turns: new Set([1, 2]) },
    { revision: 3, kind: 'instructions', turns: new Set([1, 2]) },
  ];

  it('erases their documents, and keeps the tools and instructions that also served another turn', () => {
    given(threeTurns)
      .when(redactTurns([1], inputs))
      .thenEvents({ type: 'ContentErased', receiptRevisions: [[1, 1]] });
  });

  it('erases the tools and instructions with the last turn that they served', () => {
    given(threeTurns, redactTurns([1], inputs))
      .when(redactTurns([2], inputs))
      .thenEvents({ type: 'ContentErased', receiptRevisions: [[2, 3]] });
  });

  it('erases the instructions of every prompt for turn 0, though none are stored', () => {
    given(threeTurns)
      .when(redactTurns([0], inputs))
      .thenEvents({ type: 'ContentErased', turns: [], receiptRevisions: [[3, 3]] });
  });
});
