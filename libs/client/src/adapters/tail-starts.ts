import type { Gist } from './overlap.js';

/**
 * Where a history that is too long for one request may be cut, so that its tail can be resent alone. The server
 * places a tail by its words, so a tail must begin with a question that is stored and that was asked only once.
 * The places come in order of shorter and shorter tails, each about half of the last.
 */
export async function tailStarts(
  sent: readonly Gist[],
  storedNewestFirst: AsyncIterable<Gist>,
): Promise<number[]> {
  const places = placesOfUniqueQuestions(sent);
  for await (const { key } of storedNewestFirst) {
    const newest = places.get(key);
    if (newest !== undefined)
      return halving([...places.values()].filter((place) => place > 0 && place <= newest));
  }
  return [];
}

function placesOfUniqueQuestions(sent: readonly Gist[]): Map<string, number> {
  const places = new Map<string, number>();
  const repeated = new Set<string>();
  for (const [place, { role, key }] of sent.entries()) {
    if (role !== 'user') continue;
    if (places.has(key)) repeated.add(key);
    places.set(key, place);
  }
  for (const key of repeated) places.delete(key);
  return places;
}

/** The middle place, then the middle of those after it, and so on to the last. */
function halving(places: readonly number[]): number[] {
  const middle = Math.floor((places.length - 1) / 2);
  const place = places[middle];
  return place === undefined ? [] : [place, ...halving(places.slice(middle + 1))];
}
