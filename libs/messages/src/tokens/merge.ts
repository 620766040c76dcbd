import type { Vocabulary } from './vocabulary.js';

/** A candidate merge is one number, `rank * positions + start`, so the least is the best and leftmost. */
const positions = 2 ** 24;

function push(heap: number[], value: number): void {
  let at = heap.length;
  for (let parent = (at - 1) >> 1; at > 0 && heap[parent]! > value; parent = (at - 1) >> 1) {
    heap[at] = heap[parent]!;
    at = parent;
  }
  heap[at] = value;
}

function pop(heap: number[]): number {
  const least = heap[0]!;
  const last = heap.pop()!;
  if (heap.length === 0) return least;
  let at = 0;
  for (let child = 1; child < heap.length; child = 2 * at + 1) {
    if (child + 1 < heap.length && heap[child + 1]! < heap[child]!) child++;
    if (heap[child]! >= last) break;
    heap[at] = heap[child]!;
    at = child;
  }
  heap[at] = last;
  return least;
}

/**
 * Byte-pair merges the first `length` bytes and gives the offset at which each token ends. The heap
 * makes it O(n log n); searching for the best pair anew after each merge would be quadratic.
 */
export function tokenEnds(vocabulary: Vocabulary, bytes: Uint8Array, length: number): number[] {
  const next: number[] = [];
  const previous: number[] = [];
  const pairRank: number[] = [];
  const heap: number[] = [];
  const offer = (start: number): void => {
    const second = next[start]!;
    const rank = second < length ? vocabulary.rankOf(bytes, start, next[second]!) : -1;
    pairRank[start] = rank;
    if (rank >= 0) push(heap, rank * positions + start);
  };

  for (let at = 0; at < length; at++) {
    next.push(at + 1);
    previous.push(at - 1);
  }
  for (let at = 0; at < length; at++) offer(at);

  while (heap.length > 0) {
    const candidate = pop(heap);
    const rank = Math.floor(candidate / positions);
    const start = (candidate - rank * positions) | 0;
    if (pairRank[start] !== rank) continue;
    const second = next[start]!;
    const end = next[second]!;
    pairRank[second] = -1;
    next[start] = end;
    if (end < length) previous[end] = start;
    offer(start);
    if (start > 0) offer(previous[start]!);
  }

  const ends: number[] = [];
  for (let at = 0; at < length; at = next[at]!) ends.push(next[at]!);
  return ends;
}
