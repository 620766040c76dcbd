import { describe, expect, it } from 'vitest';
import { defaultSettings } from '#contracts';
import { append, summarize, turns } from '../testing/commands.js';
import { Past } from '../testing/given.js';
import { nextExpiry, nextExpiryBesideSummaries } from './next-expiry.js';

const hour = 3_600_000;
const minute = 60_000;
const sixTurns = append(...turns(1, 6));
const keeping = (keepSummaries: boolean) => ({
  ...defaultSettings,
  leafTurns: 2,
  keepTurns: 1,
  retention: { maxAgeSeconds: 3600, keepSummaries },
});

it('is due at once, though a summary is due too, unless summaries are to outlive their turns', () => {
  const { state } = new Past([sixTurns]);
  expect(nextExpiry(state, keeping(false), hour, {}).dueAt).toBe(hour);
  expect(nextExpiryBesideSummaries(state, keeping(false), hour).dueAt).toBe(hour);
});

describe('with keepSummaries', () => {
  const settings = keeping(true);
  const waiting = nextExpiry(new Past([sixTurns]).state, settings, hour, {});

  it('waits a minute for the summary of turns that are due to expire', () => {
    expect(waiting).toEqual({ dueAt: hour + minute, memo: { grace: { turn: 1, since: hour } } });
  });

  it('then expires them all, if the summarizer has got nowhere', () => {
    const { state } = new Past([sixTurns]);
    expect(nextExpiry(state, settings, hour + minute, waiting.memo)).toEqual({ dueAt: hour, memo: {} });
  });

  it('or spares the turns that it has yet to read, if it has made progress', () => {
    const { state } = new Past([sixTurns, summarize(1, 2)]);
    expect(nextExpiry(state, settings, hour + minute, waiting.memo)).toMatchObject({
      dueAt: hour,
      beforeTurn: 3,
    });
  });

  it('is not due for a worker who can make the summary first', () => {
    expect(nextExpiryBesideSummaries(new Past([sixTurns]).state, settings, hour).dueAt).toBeUndefined();
  });
});
