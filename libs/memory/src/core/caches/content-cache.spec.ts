import { expect, it } from 'vitest';
import type { Recorded } from '#conversation';
import type { Stream } from '#store';
import { Content } from '../log/content.js';
import { ContentCache } from './content-cache.js';

/** Whether each prompt found its text. The cache has room for the text of four. */
function prompts(streamIds: readonly number[]) {
  const cache = new ContentCache(900_000);
  const content = new Content({ type: 'MessageAppended', revision: 1 } as Recorded, 'x'.repeat(100_000), '');
  return streamIds.map((id) => {
    const stream = { id } as Stream;
    const isCached = cache.get(stream, 1) !== undefined;
    cache.putUnlessThrashing(stream, isCached ? [] : [content]);
    return isCached;
  });
}

const rounds = (count: number, ids: readonly number[]) => Array.from({ length: count }, () => ids).flat();
const ten = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];

it('keeps the text of a first prompt for the second', () => {
  expect(prompts([1, 2, 1, 2])).toEqual([false, false, true, true]);
});

it('still serves some of more conversations than it holds, when they alternate', () => {
  expect(prompts(rounds(5, ten)).slice(-10).filter(Boolean)).toHaveLength(4);
});

it('makes room for a conversation that becomes busy', () => {
  expect(prompts([...rounds(3, ten), 0, 0, 0]).at(-1)).toBe(true);
});
