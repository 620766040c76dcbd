import type { NotedMemory } from '#conversation';
import { KeyIndex } from './key-index.js';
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
/** The share of the smaller subject that two memories must have in common, by what else speaks for the link. */
const leastShares = { plain: { one: 0.6, several: 0.25 }, suggestive: { one: 0.25, several: 0.12 } };
/** Other figures for the same thing are the commonest update. */
const factors = { sameKind: 2, otherFigures: 2, change: 1.5 };
/** Among more memories than this, words are shared by chance, so a link needs ever more of them. */
const chance = { fewMemories: 40, weightPerDoubling: 2.5 };

/** Says which later memories of one user correct an earlier one. The index is built by the first question. */
export class MemoryLinks<Memory extends Linkable> {
  private builtIndex?: KeyIndex<Memory>;
  private readonly cache = new Map<Memory, Links<Memory>>();

  constructor(readonly oldestFirst: readonly Memory[]) {}

  of(memory: Memory): Links<Memory> {
    const links = this.cache.get(memory) ?? this.find(memory);
    this.cache.set(memory, links);
    return links;
  }

  private get index(): KeyIndex<Memory> {
    return (this.builtIndex ??= new KeyIndex(this.oldestFirst, keysOf));
  }

  private find(earlier: Memory): Links<Memory> {
    const later = this.index.after(earlier).filter(({ speaker }) => speaker === earlier.speaker);
    const byCode = later.find(({ subject }) => supersedes(subject, earlier.subject));
    const byModel = later.find((memory) => memory.noted?.replaces && sharesNotedAttribute(memory, earlier));
    const newestValue = later.findLast((memory) => givesOtherValue(memory, earlier));
    const likeliest = later
      .map((memory) => ({ memory, strength: this.strengthOf(memory.subject, earlier.subject) }))
      .filter(({ strength }) => strength > 0)
      .reverse()
      .sort((a, b) => b.strength - a.strength)
      .slice(0, maxLikelyUpdates);
    const linked = new Set([byCode, byModel, newestValue, ...likeliest.map(({ memory }) => memory)]);
    const updates = later.filter((memory) => linked.has(memory));
    if (byCode) return { supersededBy: byCode, updates };
    return byModel ? { supersededBy: byModel, isByModel: true, updates } : { updates };
  }

  /** How likely it is that the later memory changes what the earlier one says, or 0 where they are only alike. */
  private strengthOf(later: MemorySubject, earlier: MemorySubject): number {
    const { index } = this;
    const shared = later.terms.filter((term) => earlier.terms.includes(term));
    if (shared.length === 0) return 0;
    const weight = index.weightOf(shared);
    const isChange = later.wording === 'ends' || later.wording === 'changes';
    const isSameKind = shared.some((term) => term.startsWith('#'));
    if (isChange && isSameKind) return weight * factors.sameKind;

    const share = weight / Math.min(index.weightOf(later.terms), index.weightOf(earlier.terms));
    const doublings = Math.log2(this.oldestFirst.length / chance.fewMemories);
    if (share < leastShares.plain.one && weight < doublings * chance.weightPerDoubling) return 0;
    const hasOtherFigures = Boolean(later.figures && earlier.figures && later.figures !== earlier.figures);
    const strength = weight * (hasOtherFigures ? factors.otherFigures : isChange ? factors.change : 1);
    const isRecount = hasOtherFigures && later.units?.some((unit) => earlier.units?.includes(unit));
    if (isRecount || (isChange && later.isOfOther && earlier.isOfOther)) return strength;
    const least = leastShares[hasOtherFigures || isChange ? 'suggestive' : 'plain'];
    return share < (shared.length > 1 ? least.several : least.one) ? 0 : strength;
  }
}

/** Its terms, and the attributes that code and a model gave it, each under a mark that no term starts with. */
function keysOf({ subject: { terms, values }, noted }: Linkable): readonly string[] {
  if (!values && !noted?.attribute) return terms;
  const attributes = Object.keys(values ?? {}).map((attribute) => `=${attribute}`);
  return [...terms, ...attributes, ...(noted?.attribute ? [`~${noted.attribute}`] : [])];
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
