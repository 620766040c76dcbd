import { describe, expect, it } from 'vitest';
import { type ConversationEvent, evolve, initialState } from '../index.js';

/** One turn of so many results. `work.reads` counts how often the state looks at one of its messages. */
function longTurn(results: number) {
  const state = initialState();
  const record = (event: ConversationEvent) =>
    evolve(state, { ...event, revision: state.head.revision + 1, recordedAt: 0, actor: 'test' });
  const data = { historyRevision: 1, turn: 1, role: 'tool', format: 'openai', tokens: 10 } as const;
  for (let count = 0; count < results; count++) record({ type: 'MessageAppended', data });

  const work = { reads: 0 };
  const watched = state.transcript
    .get(1)!
    .messages.map(
      (entry) => new Proxy(entry, { get: (_, field) => (work.reads++, Reflect.get(entry, field)) }),
    );
  state.transcript.revise(1, watched, { revision: results, historyRevision: 1 });
  work.reads = 0;

  function maskAll(tokens: number) {
    const historyRevision = state.head.historyRevision + 1;
    record({
      type: 'ContentErased',
      data: { cause: 'redaction', historyRevision, turns: [], revisions: [], receiptRevisions: [] },
    });
    for (let of = 1; of <= results; of++)
      record({ type: 'ContentMasked', data: { of, turn: 1, tokens, historyRevision } });
  }
  return { transcript: state.transcript, work, maskAll };
}

describe('masking every message of a long turn', () => {
  it('takes work in line with its length', () => {
    const [short, long] = [200, 2000].map((results) => {
      const { work, maskAll } = longTurn(results);
      maskAll(7);
      return work.reads;
    });
    expect(short).toBeGreaterThan(0);
    expect(long).toBeLessThanOrEqual(12 * short!);
  });

  it('counts the masked copies, and leaves alone the turn that a reader already holds', () => {
    const { transcript, maskAll } = longTurn(3);
    const seen = [transcript.get(1)!];
    for (const tokens of [7, 4]) {
      maskAll(tokens);
      seen.push(transcript.get(1)!);
    }
    expect(seen.map(({ tokens, messages }) => [tokens, messages.map((entry) => entry.tokens)])).toEqual([
      [30, [10, 10, 10]],
      [21, [7, 7, 7]],
      [12, [4, 4, 4]],
    ]);
    expect(transcript.tokensThrough(1)).toBe(12);
  });
});
