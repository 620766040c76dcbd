import { describe, it } from 'vitest';
import {
  append,
  edit,
  invalidate,
  redactText,
  summarize,
  summaryOf,
  turns,
  user,
} from '../testing/commands.js';
import { given, Past, type Step } from '../testing/given.js';
import { describeJob, failJob, publishJob } from './summary-job.js';

const threeTurns = append(...turns(1, 3));
/** A job that began when the conversation had just these turns. */
const job = describeJob(new Past([threeTurns]).state, { firstTurn: 1, lastTurn: 2, inputIds: [] });

const publish: Step = ({ state }) =>
  publishJob(state, job, { content: summaryOf('Done.'), author: 'summarizer', summarizerVersion: 'v1' });
const fail: Step = ({ state, now }) => failJob(state, job, { code: 'timeout', detail: 'Too slow.', now });

describe("the end of a worker's job", () => {
  it('publishes the summary though the conversation has gone on', () => {
    given(threeTurns, append(...turns(4)))
      .when(publish)
      .thenEvents({ type: 'SummaryPublished', firstTurn: 1, lastTurn: 2, sourceHistoryRevision: 1 });
  });

  it.each([
    ['a source was edited', [edit(2, user('Hi'))]],
    ['a source was masked', [redactText('Question 1')]],
    ['another summary covers a source, even an invalid one', [summarize(2, 2), invalidate(7)]],
  ])('records neither a summary nor a failure where %s', (_, meanwhile) => {
    for (const end of [publish, fail])
      given(threeTurns, ...meanwhile)
        .when(end)
        .thenRefused('source_changed', 'changed while it was being made');
  });

  it('doubles the wait with each failure', () => {
    given(threeTurns).when(fail).thenEvents({ type: 'SummarizingFailed', retryAt: 500 });
    given(threeTurns, fail, fail).when(fail).thenEvents({ type: 'SummarizingFailed', retryAt: 2000 });
  });
});
