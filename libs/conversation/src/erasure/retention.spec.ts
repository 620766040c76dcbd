import { describe, expect, it } from 'vitest';
import type { Retention } from '#contracts';
import { toRuns } from '../runs.js';
import { append, pin, redactTurns, rewind, summarize, system, turns } from '../testing/commands.js';
import { given, Past, type Step } from '../testing/given.js';
import { erase } from './erase.js';
import { turnExpiry } from './erase-turns.js';
import { expiredTurns, expiryDueAt, firstSeenFor } from './retention.js';

const hour = 3_600_000;
const anHour = { maxAgeSeconds: 3600 };
const threeTurns = append(...turns(1, 3));

function clockAt(now: number): Step {
  return (past) => {
    past.now = now;
    return [];
  };
}

function expire(retention: Retention): Step {
  return ({ state, now }) => {
    const expiry = { turns: expiredTurns(state, retention, { now }), keepSummaries: retention.keepSummaries };
    return erase(state, turnExpiry(state, expiry, new Map()));
  };
}

describe('expiry', () => {
  it('erases all but the newest maxTurns, and never the instructions', () => {
    given(append(system('Be brief.')), threeTurns)
      .when(expire({ maxTurns: 1 }))
      .thenEvents({ type: 'ContentErased', cause: 'retention', turns: [[1, 2]], revisions: [[2, 5]] });
  });

  it('erases a turn when it reaches maxAgeSeconds, and no sooner', () => {
    const history = [append(...turns(1)), clockAt(1), append(...turns(2))];
    given(...history, clockAt(hour - 1))
      .when(expire(anHour))
      .thenNothing();
    given(...history, clockAt(hour))
      .when(expire(anHour))
      .thenEvents({ type: 'ContentErased', turns: [[1, 1]] });
  });

  it('erases retracted turns too', () => {
    given(threeTurns, rewind({ toTurn: 1 }), clockAt(hour))
      .when(expire(anHour))
      .thenEvents({ type: 'ContentErased', turns: [[1, 3]] });
  });

  it('erases the summaries of expired turns, and keeps their pins', () => {
    const { head } = given(threeTurns, summarize(1, 1), pin('No nuts', 1))
      .when(expire({ maxTurns: 2 }))
      .thenEvents(
        { type: 'ContentErased', revisions: toRuns([1, 2, 7]) },
        { type: 'SummariesInvalidated', summaryIds: [7], cause: 'retention' },
      );
    expect(head.pins).toHaveLength(1);
  });

  it('keeps the summaries with keepSummaries', () => {
    given(threeTurns, summarize(1, 1))
      .when(expire({ maxTurns: 2, keepSummaries: true }))
      .thenEvents({ type: 'ContentErased', revisions: [[1, 2]] });
  });

  it('leaves what it kept for a redaction of the turn to erase', () => {
    given(threeTurns, summarize(1, 1), pin('No nuts', 1), expire({ maxTurns: 2, keepSummaries: true }))
      .when(redactTurns([1]))
      .thenEvents(
        { type: 'ContentErased', turns: [], revisions: [[7, 8]] },
        { type: 'PinRemoved', pinId: 8 },
        { type: 'SummariesInvalidated', summaryIds: [7] },
      );
  });
});

describe('the next expiry', () => {
  it('is due when the oldest turn with text reaches its age', () => {
    const { state } = new Past([append(...turns(1)), clockAt(5), append(...turns(2)), redactTurns([1])]);
    expect(expiryDueAt(state, anHour, { now: 10 })).toBe(hour + 5);
  });

  it('is never due without retention, or within maxTurns', () => {
    const { state } = new Past([threeTurns]);
    expect(expiryDueAt(state, undefined, { now: hour })).toBeUndefined();
    expect(expiryDueAt(state, { maxTurns: 3 }, { now: hour })).toBeUndefined();
  });

  it('comes a minute after the last one at the earliest', () => {
    const { state } = new Past([threeTurns, clockAt(hour), expire({ maxTurns: 2 }), append(...turns(4))]);
    expect(expiryDueAt(state, { maxTurns: 2 }, { now: hour })).toBe(hour + 60_000);
  });
});

describe('a turn that a wrong clock dated in the future', () => {
  const { state } = new Past([clockAt(100 * hour), append(...turns(1))]);
  const firstSeen = firstSeenFor(state, { now: hour });

  it('ages from when it was first seen', () => {
    expect(firstSeen).toEqual({ historyRevision: 1, at: hour });
    expect(firstSeenFor(state, { now: 2 * hour, firstSeen })).toBe(firstSeen);
    expect(expiredTurns(state, anHour, { now: 2 * hour, firstSeen })).toEqual([[1, 1]]);
  });

  it('ages from its recorded time again once that has passed', () => {
    expect(expiryDueAt(state, anHour, { now: 100 * hour, firstSeen })).toBe(101 * hour);
  });
});
