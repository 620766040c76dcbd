import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { userLines } from './user-lines.js';

const entry = (conversationId: string, fields: object = {}) => ({
  conversationId,
  turns: [],
  pins: [],
  summaries: [],
  events: [],
  promptInputs: [],
  ...fields,
});

/** Each entry comes in a page of its own. */
async function joined(...entries: any[]): Promise<unknown> {
  const readPage = async (cursor = '0') => {
    const next = Number(cursor) + 1;
    const nextCursor = next < entries.length ? String(next) : undefined;
    return { userId: 'ann', conversations: entries.slice(next - 1, next), nextCursor };
  };
  return JSON.parse(await text(userLines('ann', readPage))).conversations;
}

it('joins the parts of a turn, which is erased if any part is', async () => {
  const parts = [
    entry('a', { turns: [{ turn: 1, messages: [], erased: true }], hasMore: true }),
    entry('a', { turns: [{ turn: 1, messages: ['one'] }], continued: true, hasMore: true }),
    entry('a', { turns: [{ turn: 1, messages: ['two'] }], events: [1], continued: true, hasMore: true }),
    entry('a', { events: [2], continued: true }),
  ];
  expect(await joined(...parts)).toEqual([
    entry('a', { turns: [{ turn: 1, messages: ['one', 'two'], erased: true }], events: [1, 2] }),
  ]);
});

it.each([[[]], [[entry('b')]]])('fails where a conversation lacks its last entry', async (later) => {
  const first = entry('a', { turns: [{ turn: 1, messages: ['one'] }], hasMore: true });
  await expect(joined(first, ...later)).rejects.toThrow('deleted while it was being exported');
});
