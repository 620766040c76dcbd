import { describe, expect, it } from 'vitest';
import { lateResultsOf } from './exchanges.js';
import { type MessageEntry, Transcript } from './transcript.js';

type Pairing = Pick<MessageEntry, 'calls' | 'results'>;

function append(transcript: Transcript, pairings: readonly Pairing[]): Transcript {
  for (const pairing of pairings) {
    const revision = (transcript.get(1)?.messages.length ?? 0) + 1;
    const role = pairing.calls ? 'assistant' : 'tool';
    const entry = { messageId: revision, revision, sentAt: 0, role, format: 'openai', tokens: 5 } as const;
    transcript.append(1, { ...entry, ...pairing }, { revision, historyRevision: revision, recordedAt: 0 });
  }
  return transcript;
}

const lateIds = (transcript: Transcript, firstMessage: number, lastMessage: number) =>
  lateResultsOf(transcript, transcript.get(1)!, { firstMessage, lastMessage }).map(
    ({ messageId }) => messageId,
  );

describe('the late results of a span', () => {
  it('come once each and in order, until a newer call takes their id', () => {
    const transcript = append(new Transcript(), [
      { calls: [1, 2, 3] },
      { results: [1] },
      { calls: [4] },
      { results: [3, 2] },
      { results: [1] },
      { calls: [2] },
      { results: [2] },
    ]);
    expect(lateIds(transcript, 6, 6)).toEqual([7]);
    expect(lateIds(transcript, 1, 2)).toEqual([4, 5]);
    expect(lateIds(append(transcript, [{ results: [3] }]), 1, 2)).toEqual([4, 5, 8]);
  });

  it('are found for all spans of a turn in one pass over it', () => {
    const calls = Array.from({ length: 500 }, (_, call) => call);
    const transcript = append(
      new Transcript(),
      calls.flatMap((call) => [{ calls: [call] }, { results: [call] }]),
    );
    let reads = 0;
    for (const message of transcript.get(1)!.messages) {
      const { results } = message;
      Object.defineProperty(message, 'results', { get: () => (reads++, results) });
    }
    for (const call of calls) expect(lateIds(transcript, 2 * call + 1, 2 * call + 2)).toEqual([]);
    expect(reads).toBe(2 * calls.length);
  });
});
