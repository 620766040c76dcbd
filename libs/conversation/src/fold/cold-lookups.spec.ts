import { createHash } from 'node:crypto';
import { deflateSync, inflateSync } from 'node:zlib';
import { expect, it, vi } from 'vitest';
import { parseMessage } from '#messages';
import type { Recorded } from '../events.js';
import { type ConversationState, initialState } from '../state/state.js';
import { appendMessages } from '../turns/append.js';
import { evolve } from './evolve.js';
import { restoreState, snapshotPages } from './snapshot.js';

const question = { role: 'user', content: 'And now?' };
const call = (id: string) => ({
  role: 'assistant',
  tool_calls: [{ id, type: 'function', function: { name: 'look_up', arguments: '{}' } }],
});
const result = (id: string) => ({ role: 'tool', tool_call_id: id, content: 'Done.' });
const keyOf = (turn: number) => createHash('sha256').update(`${turn}`).digest().toString('base64url', 0, 12);

function append(state: ConversationState, sent: object[], keyDigest?: string) {
  const messages = sent.map((message) => ({
    message: parseMessage('openai', JSON.stringify(message)),
    path: [],
  }));
  return appendMessages(state, { messages }).map((proposed, index) => {
    const request = keyDigest && index === 0 ? { keyDigest, fingerprint: '', eventCount: 1 } : undefined;
    const event = { ...proposed, revision: state.head.revision + 1, recordedAt: 0, actor: '', request };
    evolve(state, event as Recorded);
    return proposed.data;
  });
}

function snapshotOf(turns: number) {
  const state = initialState();
  for (let turn = 1; turn <= turns; turn++)
    append(state, [question, call(`c${turn}`), result(`c${turn}`)], keyOf(turn));
  return snapshotPages(state, 0);
}

const [short, long] = [snapshotOf(500), snapshotOf(5000)];

/** The pages that a cold conversation unpacks for a tool call that comes with an idempotency key. */
function unpackedByFirstCall(pages: ReadonlyMap<string, Buffer>) {
  const state = restoreState(pages)!;
  const parse = vi.spyOn(JSON, 'parse');
  expect(state.requests.find(keyOf(0), 0)).toBeUndefined();
  append(state, [call('new'), result('new')], keyOf(0));
  const unpacked = parse.mock.results.filter(({ value }) => Array.isArray(value)).length;
  parse.mockRestore();
  return unpacked;
}

function expectOldCallsAndKeysFound(state: ConversationState) {
  expect(append(state, [result('c7')])).toMatchObject([{ turn: 7 }]);
  expect(append(state, [call('c9'), result('c9')])).toMatchObject([
    { turn: 5000, reusedCalls: [0] },
    { turn: 5000 },
  ]);
  expect(state.requests.find(keyOf(2), 0)).toMatchObject({ revision: 4 });
}

it('unpacks no more for the first tool call of a long conversation than of a short one', () => {
  // The last page each of turns, calls and keys.
  expect([short, long].map(unpackedByFirstCall)).toEqual([3, 3]);
});

it('finds the calls and idempotency keys of pages that are still packed', () => {
  expectOldCallsAndKeysFound(restoreState(long)!);
});

it('reads pages that have no digests, and adds them with the next snapshot', () => {
  const withoutDigests = (page: Buffer) =>
    Buffer.concat([page.subarray(0, 8), deflateSync(inflateSync(page.subarray(8)))]);
  const earlier = new Map(
    [...long].map(([name, page]) => [name, name.includes('/') ? withoutDigests(page) : page]),
  );
  expectOldCallsAndKeysFound(restoreState(earlier)!);

  const state = restoreState(earlier)!;
  const next = new Map([...earlier, ...snapshotPages(state, state.head.revision)]);
  expect(unpackedByFirstCall(next)).toBe(unpackedByFirstCall(short));
});
