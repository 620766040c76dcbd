import type { Fingerprint } from './fingerprint.js';

/**
 * For a history that is too long for one request: the indexes at which to cut it, so that only the rest is resent. The
 * server aligns a partial history by its text, so the rest must begin with a question that is stored and that was asked
 * only once. Each index leaves about half as many questions as the one before.
 */
export async function cutPoints(
  sent: readonly Fingerprint[],
  storedNewestFirst: AsyncIterable<Fingerprint>,
): Promise<number[]> {
  const indexes = indexesOfUniqueQuestions(sent);
  for await (const { key } of storedNewestFirst) {
    const newest = indexes.get(key);
    if (newest !== undefined)
      return successiveMiddles([...indexes.values()].filter((index) => index > 0 && index <= newest));
  }
  return [];
}

function indexesOfUniqueQuestions(sent: readonly Fingerprint[]): Map<string, number> {
  const indexes = new Map<string, number>();
  const repeated = new Set<string>();
  for (const [index, { role, key }] of sent.entries()) {
    if (role !== 'user') continue;
    if (indexes.has(key)) repeated.add(key);
    indexes.set(key, index);
  }
  for (const key of repeated) indexes.delete(key);
  return indexes;
}

/** The middle index, then the middle of those after it, and so on to the last. */
function successiveMiddles(indexes: readonly number[]): number[] {
  const middle = Math.floor((indexes.length - 1) / 2);
  const index = indexes[middle];
  return index === undefined ? [] : [index, ...successiveMiddles(indexes.slice(middle + 1))];
}
