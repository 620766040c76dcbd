import { Segment } from './segment.js';

/** With fewer segments, a search spends too little on looking terms up for merging to pay. */
const fewestSegments = 16;
const largestMerge = { messages: 8192, bytes: 1024 * 1024 };
/** A step ends once it has copied this much, which takes a millisecond or two. */
const bytesPerStep = 256 * 1024;

/**
 * One bounded step of merging neighbours among the first `count` segments of a conversation, the smallest first. A
 * search looks each of its terms up in each segment, which in hundreds of them costs more than scoring does.
 *
 * A merged segment takes the place of the later of its two, and `Segment.empty` that of the earlier, so the others
 * keep their numbers. It returns the same array where nothing is left to merge.
 */
export function compactSegments(segments: readonly Segment[], count: number): readonly Segment[] {
  let compacted = segments;
  for (let copiedBytes = 0; count >= fewestSegments && copiedBytes < bytesPerStep;) {
    const pair = smallestNeighbours(compacted, count);
    if (!pair) break;
    const merged = compacted[pair.earlier]!.concat(compacted[pair.later]!);
    compacted = compacted.with(pair.earlier, Segment.empty).with(pair.later, merged);
    copiedBytes += merged.byteLength;
  }
  return compacted;
}

function smallestNeighbours(
  segments: readonly Segment[],
  count: number,
): { earlier: number; later: number } | undefined {
  let smallest;
  let leastBytes = largestMerge.bytes;
  for (let earlier = -1, later = 0; later < count; later++) {
    const segment = segments[later]!;
    if (segment === Segment.empty) continue;
    const previous = earlier < 0 ? undefined : segments[earlier]!;
    const bytes = previous ? previous.byteLength + segment.byteLength : Infinity;
    if (previous && bytes < leastBytes && previous.size + segment.size <= largestMerge.messages)
      [smallest, leastBytes] = [{ earlier, later }, bytes];
    earlier = later;
  }
  return smallest;
}
