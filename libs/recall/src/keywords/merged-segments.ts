import { maxNarrowMessages, type Segment } from './segment.js';

/** The owners that changed last stay apart, since they are likely to change again. */
const recentOwners = 8;
/** A search pays for each segment, so one with fewer messages than this is merged with others. */
const smallSegment = maxNarrowMessages / 4;

/** A segment that may hold the messages of several owners. */
export interface OwnedSegment<Owner> {
  readonly segment: Segment;
  /** One for each of its messages. */
  readonly owners: readonly Owner[];
  /** The owners' own segments, from which it is made again when one of them goes. */
  readonly parts: readonly Part<Owner>[];
}

interface Part<Owner> {
  readonly owner: Owner;
  readonly segment: Segment;
}

/** The segments of many conversations, with the small ones merged, so that a search costs what the text does. */
export class MergedSegments<Owner> {
  /** In the order in which they were added. */
  private readonly apart = new Map<Owner, OwnedSegment<Owner>[]>();
  private readonly merged = new Set<OwnedSegment<Owner>>();
  private readonly mergedInto = new Map<Owner, Set<OwnedSegment<Owner>>>();
  /** Those that wait to be merged. */
  private loose: Part<Owner>[] = [];

  add(owner: Owner, segments: readonly Segment[]): void {
    const parts = segments.filter(({ size }) => size > 0).map((segment) => merge([{ owner, segment }]));
    this.apart.set(owner, parts);
  }

  remove(owner: Owner): void {
    this.apart.delete(owner);
    for (const each of this.mergedInto.get(owner) ?? []) this.split(each);
    this.mergedInto.delete(owner);
    this.loose = this.loose.filter((part) => part.owner !== owner);
  }

  /** Does one bounded step of merging. False when there was nothing to merge. */
  mergeStep(): boolean {
    if (this.apart.size > 2 * recentOwners) this.settle();
    if (this.loose.length === 0) return false;
    let size = 0;
    const count = this.loose.findIndex(({ segment }) => (size += segment.size) > maxNarrowMessages);
    const merged = merge(this.loose.splice(0, count < 0 ? Infinity : Math.max(1, count)));
    this.merged.add(merged);
    for (const { owner } of merged.parts)
      this.mergedInto.set(owner, (this.mergedInto.get(owner) ?? new Set()).add(merged));
    return true;
  }

  /** The most recently added first. Of an owner that is not wanted, only merged messages are left. */
  list(isWanted: (owner: Owner) => boolean): OwnedSegment<Owner>[] {
    const apart = [...this.apart].flatMap(([owner, segments]) => (isWanted(owner) ? segments : []));
    return [...this.merged, ...this.loose.map((part) => merge([part])), ...apart].reverse();
  }

  /** Queues all but the recent owners, behind what earlier merges have left small. */
  private settle(): void {
    for (const each of this.merged) if (each.segment.size < smallSegment) this.split(each);
    for (const [owner, segments] of [...this.apart].slice(0, -recentOwners)) {
      this.apart.delete(owner);
      for (const { parts } of segments) this.loose.push(...parts);
    }
  }

  private split(merged: OwnedSegment<Owner>): void {
    this.merged.delete(merged);
    for (const { owner } of merged.parts) this.mergedInto.get(owner)?.delete(merged);
    this.loose.push(...merged.parts);
  }
}

function merge<Owner>(parts: readonly Part<Owner>[]): OwnedSegment<Owner> {
  return {
    segment: concatAll(parts.map(({ segment }) => segment)),
    owners: parts.flatMap(({ owner, segment }) => Array<Owner>(segment.size).fill(owner)),
    parts,
  };
}

/** By halves, so that each posting is copied a few times and not once for every segment. */
function concatAll(segments: readonly Segment[]): Segment {
  const half = segments.length >> 1;
  return half === 0
    ? segments[0]!
    : concatAll(segments.slice(0, half)).concat(concatAll(segments.slice(half)));
}
