import type { NotedMemory } from '#conversation';
import type { MemorySubject } from './subject.js';
import { isSameValue, supersedes } from './supersession.js';

export interface Linkable {
  readonly subject: MemorySubject;
  /** The `name` on its message. One person's statement does not correct another's. */
  readonly speaker?: string;
  readonly noted?: Pick<NotedMemory, 'attribute' | 'replaces'>;
}

export interface Links<Memory> {
  /** The later memory that corrects it. */
  readonly supersededBy?: Memory;
  /** Only a model says so, which may add to a prompt and not take from it. */
  readonly isByModel?: true;
  /** Later memories that correct it or may do so, oldest first. It is never shown without them. */
  readonly updates: readonly Memory[];
}

/** A wrong link costs a few tokens and a missed one misleads, so links are generous, and then capped. */
const maxLikelyUpdates = 3;
/** Of the later memories with a term, only so many are compared: the nearest and the newest. */
const maxPerTerm = 64;
/** The share of the smaller subject that two memories must have in common, by what else speaks for the link. */
const leastShares = { plain: { one: 0.6, several: 0.25 }, suggestive: { one: 0.25, several: 0.12 } };

/** Says which later memories of one user correct an earlier one. The index is built by the first question. */
export class MemoryLinks<Memory extends Linkable> {
  private index?: { positions: Map<Memory, number>; postings: Map<string, number[]> };
  private readonly cache = new Map<Memory, Links<Memory>>();

  constructor(readonly oldestFirst: readonly Memory[]) {}

  of(memory: Memory): Links<Memory> {
    const links = this.cache.get(memory) ?? this.find(memory);
    this.cache.set(memory, links);
    return links;
  }

  private find(earlier: Memory): Links<Memory> {
    const candidates = this.candidatesFor(earlier);
    const later = candidates.map(({ memory }) => memory);
    const byCode = later.find(({ subject }) => supersedes(subject, earlier.subject));
    const byModel = later.find((memory) => memory.noted?.replaces && sharesNotedAttribute(memory, earlier));
    const newestValue = later.findLast((memory) => givesOtherValue(memory, earlier));
    const likeliest = candidates
      .map(({ memory, shared }) => ({ memory, strength: this.strengthOf(memory, earlier, shared) }))
      .filter(({ strength }) => strength > 0)
      .reverse()
      .sort((a, b) => b.strength - a.strength)
      .slice(0, maxLikelyUpdates);
    const linked = new Set([byCode, byModel, newestValue, ...likeliest.map(({ memory }) => memory)]);
    const updates = later.filter((memory) => linked.has(memory));
    if (byCode) return { supersededBy: byCode, updates };
    return byModel ? { supersededBy: byModel, isByModel: true, updates } : { updates };
  }

  /** The same speaker's later memories that share a key with it, oldest first, with the terms that they share. */
  private candidatesFor(earlier: Memory): { memory: Memory; shared: string[] }[] {
    const { positions, postings } = this.indexed();
    const own = positions.get(earlier) ?? Infinity;
    const found = new Set<number>();
    for (const key of [...earlier.subject.terms, ...attributeKeysOf(earlier)]) {
      const all = postings.get(key) ?? [];
      const first = all.indexOf(own) + 1 || all.length;
      const nearest = all.slice(first, first + maxPerTerm / 2);
      const newest = all.slice(Math.max(first, all.length - maxPerTerm / 2));
      for (const position of [...nearest, ...newest]) found.add(position);
    }
    const terms = new Set(earlier.subject.terms);
    return [...found]
      .sort((a, b) => a - b)
      .map((position) => this.oldestFirst[position]!)
      .filter((memory) => memory !== earlier && memory.speaker === earlier.speaker)
      .map((memory) => ({ memory, shared: memory.subject.terms.filter((term) => terms.has(term)) }));
  }

  /** How likely it is that the later memory changes what the earlier one says, or 0 where they are only alike. */
  private strengthOf(
    { subject: later }: Memory,
    { subject: earlier }: Memory,
    shared: readonly string[],
  ): number {
    if (shared.length === 0) return 0;
    const weight = this.weightOf(shared);
    const share = weight / Math.min(this.weightOf(later.terms), this.weightOf(earlier.terms));
    const hasOtherFigures = Boolean(later.figures && earlier.figures && later.figures !== earlier.figures);
    const isChange = later.wording === 'ends' || later.wording === 'changes';
    const isSameKind = shared.some((term) => term.startsWith('#')) || (later.isOfOther && earlier.isOfOther);
    if (isChange && isSameKind) return weight * 2;
    const isSuggestive = hasOtherFigures || isChange;
    const least = leastShares[isSuggestive ? 'suggestive' : 'plain'][shared.length > 1 ? 'several' : 'one'];
    return share < least ? 0 : weight * (hasOtherFigures ? 2 : isChange ? 1.5 : 1);
  }

  /** A term that few of the user's memories have weighs more. */
  private weightOf(terms: readonly string[]): number {
    const { postings } = this.indexed();
    const rarity = (term: string): number =>
      Math.log(1 + this.oldestFirst.length / (postings.get(term)?.length ?? 1));
    return terms.reduce((sum, term) => sum + rarity(term), 0);
  }

  private indexed(): NonNullable<typeof this.index> {
    if (this.index) return this.index;
    const positions = new Map<Memory, number>();
    const postings = new Map<string, number[]>();
    const post = (key: string, position: number): void => {
      const list = postings.get(key);
      if (list) list.push(position);
      else postings.set(key, [position]);
    };
    this.oldestFirst.forEach((memory, position) => {
      positions.set(memory, position);
      for (const term of memory.subject.terms) post(term, position);
      for (const key of attributeKeysOf(memory)) post(key, position);
    });
    return (this.index = { positions, postings });
  }
}

function attributeKeysOf({ subject, noted }: Linkable): string[] {
  const keys = Object.keys(subject.values ?? {}).map((attribute) => `=${attribute}`);
  return noted?.attribute ? [...keys, `~${noted.attribute}`] : keys;
}

function sharesNotedAttribute(a: Linkable, b: Linkable): boolean {
  return a.noted?.attribute !== undefined && a.noted.attribute === b.noted?.attribute;
}

function givesOtherValue(later: Linkable, earlier: Linkable): boolean {
  return Object.entries(earlier.subject.values ?? {}).some(([attribute, value]) => {
    const next = later.subject.values?.[attribute];
    return next !== undefined && !isSameValue(next, value);
  });
}
