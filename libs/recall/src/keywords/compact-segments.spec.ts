import { expect, it } from 'vitest';
import { BestMatches } from '../ranking/match.js';
import { compactSegments } from './compact-segments.js';
import { KeywordSearch } from './keyword-search.js';
import { MergedSegments } from './merged-segments.js';
import { MessageIndex } from './message-index.js';
import { parseQuery } from './query.js';
import { maxNarrowMessages, Segment } from './segment.js';
import { termOf } from './terms.js';

const words = ['fig', 'plum', 'pear', 'lemon', 'melon', 'mango'];
const perSegment = 301;

/** Every third event is no message, and every seventh segment only hides one. */
const stored = Array.from({ length: 50 }, (_, number) => {
  const revisions = Array.from({ length: number % 7 === 3 ? 0 : perSegment }, (_each, place) =>
    Math.floor(1.5 * (1 + number * perSegment + place)),
  );
  const messages = revisions.map((revision) => {
    const held = words.filter((_word, rank) => revision % (2 + rank ** 3) === 1);
    const counts = new Map(held.map((word) => [termOf(word), 1 + (revision % 4)]));
    const facts = { traits: revision % 5, speaker: 0, fingerprint: revision };
    return { revision, holder: revision, turn: revision, counts, wordCount: 9 + (revision % 31), ...facts };
  });
  return Segment.of(messages, [3 * number]);
});

function compacted(): readonly Segment[] {
  let segments: readonly Segment[] = stored;
  for (let before; segments !== before;) [before, segments] = [segments, compactSegments(segments, 49)];
  return segments;
}

function search(segments: readonly Segment[], text: string, beforeTurn: number) {
  const keywords = new KeywordSearch(parseQuery(text, 0));
  const best = new BestMatches<string>(64);
  const collector = best.from('chat', () => true);
  for (const segment of segments) keywords.count(segment, beforeTurn);
  for (const segment of segments.toReversed()) keywords.score(segment, collector, beforeTurn);
  return { matches: best.bestFirst(), strength: keywords.strength };
}

it('merges the full segments into a few, and leaves the unfinished one in its place', () => {
  const segments = compacted();
  expect(segments.filter(({ size }) => size > 0).length).toBeLessThanOrEqual(4);
  expect(segments[49]).toBe(stored[49]);
  expect(compactSegments(stored, 8)).toBe(stored);
});

it.each(['fig', 'mango melon', words.join(' ')])('finds the same for "%s" once they are merged', (text) => {
  for (const beforeTurn of [Infinity, 15_000]) {
    const expected = search(stored, text, beforeTurn);
    expect(expected.matches).toHaveLength(64);
    expect(search(compacted(), text, beforeTurn)).toEqual(expected);
  }
});

it('knows the same of each event once they are merged', () => {
  const index = new MessageIndex(compacted(), (revision) => revision);
  const hidden = new Set(stored.flatMap((segment) => [...segment.hidden]));
  const events = Array.from({ length: 75 * perSegment + 5 }, (_, revision) => revision);
  expect(index.hidden).toEqual(hidden);
  expect(events.flatMap((revision) => index.factsOf(revision)?.fingerprint ?? [])).toEqual(
    stored.flatMap(({ revisions }) => [...revisions]).filter((revision) => !hidden.has(revision)),
  );
});

it("can be searched among a user's other conversations", () => {
  const large = compacted().find(({ size }) => size > maxNarrowMessages)!;
  const shared = new MergedSegments<number>();
  for (let owner = 0; owner < 20; owner++) shared.add(owner, [large]);
  while (shared.mergeStep());
  expect(shared.list(() => true).map(({ segment }) => segment.size)).toEqual(Array(20).fill(large.size));
});
