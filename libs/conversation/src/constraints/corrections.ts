import type { Candidate } from './repeats.js';
import { preferenceWeight, replacingKinds, type SummaryLine } from './summary-lines.js';
import { TermIndex, termsOf } from './term-index.js';

/** Below this weight, a later quote on the same subject overrides nothing, unless it is worded as a correction. */
const minOverrideWeight = preferenceWeight;
/** "Scratch that" names no subject. It refers to what was said at most this many turns before. */
const subjectlessReachTurns = 2;
/** A wrong link costs a few tokens and a missed one misleads, so links are generous, and then capped. */
const maxCorrections = 4;
const maxOverrides = 3;
/** A quote with more terms than this says more than one thing. */
const wordyTerms = 9;
/** A quote with at most this many terms has hardly a subject of its own. */
const briefTerms = 4;
/** How much of a correction's subject the earlier quote must explain, by what else speaks for the link. */
const leastShare = { plain: 0.25, light: 0.4, lightOfSameKind: 0.2, afterCorrection: 0.5 };

/** A later quote that may correct or override an earlier one. */
interface Link {
  readonly later: Candidate;
  readonly strength: number;
}

function byLikelihood(a: Link, b: Link): number {
  return b.strength - a.strength || b.later.position - a.later.position;
}

/** Inserts into a sorted list of at most `max`. Among many similar rules, sorting all links would be too slow. */
function keepLikeliest(links: Link[], link: Link, max: number): void {
  let index = links.length;
  for (; index > 0 && byLikelihood(link, links[index - 1]!) < 0; index--) {
    if (index < max) links[index] = links[index - 1]!;
  }
  if (index < max) links[index] = link;
}

/** Says which later constraints correct or override an earlier one. */
export class Corrections {
  private readonly index = new TermIndex<Candidate>();
  private readonly subjectless: Candidate[] = [];
  private readonly cache = new Map<Candidate, Candidate[]>();

  constructor(variants: readonly (readonly Candidate[])[]) {
    for (const group of variants) {
      for (const candidate of group) {
        const { subject, weight } = candidate.line;
        if (!subject) continue;
        if (subject.amends && subject.terms.length === 0) this.subjectless.push(candidate);
        else if (subject.amends || (candidate === group.at(-1) && weight >= minOverrideWeight)) {
          this.index.add(candidate, subject.terms);
        }
      }
    }
  }

  /** The likeliest first. */
  of(earlier: Candidate): Candidate[] {
    const corrections = this.cache.get(earlier) ?? this.find(earlier);
    this.cache.set(earlier, corrections);
    return corrections;
  }

  private find(earlier: Candidate): Candidate[] {
    // Each list has its own cap, or later rules of the same kind would crowd out what was worded as a correction.
    const corrections: Link[] = [];
    const overrides: Link[] = [];
    // Of many equal corrections the latest are in force, and the first was surely meant for this rule.
    let first: Link | undefined;
    const terms = termsOf(earlier.line);
    const kinds = terms.filter((term) => term.startsWith('#'));
    this.index.overlaps(terms, (later, shared) => {
      const strength = mayCorrect(later, earlier) ? linkStrength(earlier, kinds, later, shared) : 0;
      if (strength === 0) return;
      const link = { later, strength };
      if (!later.line.subject?.amends) return keepLikeliest(overrides, link, maxOverrides);
      keepLikeliest(corrections, link, maxCorrections);
      if (!first || (strength - first.strength || first.later.position - later.position) > 0) first = link;
    });
    const likeliest = new Set([...corrections, ...overrides]);
    if (first && !earlier.line.subject?.amends) likeliest.add(first);
    const cancellations = this.subjectless.filter(
      (later) => mayCorrect(later, earlier) && later.line.turn - earlier.line.turn <= subjectlessReachTurns,
    );
    const kept = [...likeliest].sort(byLikelihood).map(({ later }) => later);
    return [...kept, ...cancellations.slice(0, 1)];
  }
}

/** In a group, one person's budget does not correct another's. Nor does the assistant correct the user. */
function mayCorrect(later: Candidate, earlier: Candidate): boolean {
  const [a, b] = [later.line, earlier.line];
  const isReply = ({ role }: SummaryLine): boolean => role === 'assistant';
  const isOtherSpeaker = a.speaker !== undefined && b.speaker !== undefined && a.speaker !== b.speaker;
  return later.position > earlier.position && !isOtherSpeaker && (isReply(b) || !isReply(a));
}

/** "Make it $800" has no subject of its own, so any later change of a price may be meant for it. */
function isBrief(terms: readonly string[]): boolean {
  return terms.length <= briefTerms;
}

/** The share of the later quote's subject that the earlier one explains, or 0 where they are unrelated. */
function linkStrength(
  earlier: Candidate,
  kinds: readonly string[],
  later: Candidate,
  shared: number,
): number {
  const earlierTerms = termsOf(earlier.line);
  const laterTerms = termsOf(later.line);
  const share = shared / laterTerms.length;
  if (kinds.some((kind) => replacingKinds.has(kind) && laterTerms.includes(kind))) return 1;
  const sameKind = kinds.some((kind) => laterTerms.includes(kind));
  if (!later.line.subject?.amends) {
    // "Call me Sam" and "Call me Samuel" have only one term to share.
    if (Math.max(earlierTerms.length, laterTerms.length) <= 2) return share;
    const half = Math.min(earlierTerms.length, laterTerms.length) / 2;
    return shared >= 2 && (sameKind ? shared >= half : shared > half) ? share : 0;
  }
  // Corrections would otherwise chain through every later one that names a price or a date.
  if (earlier.line.subject?.amends)
    return share >= leastShare.afterCorrection || (sameKind && isBrief(earlierTerms)) ? share : 0;
  // "Instead" and "any more" are common in small talk, so a quote of low weight must share more of its terms.
  if (later.line.weight < minOverrideWeight)
    return share >= (sameKind ? leastShare.lightOfSameKind : leastShare.light) ? share : 0;
  // A wordy quote has a subject of its own, which a price or a date in common does not make the earlier one's.
  if (laterTerms.length > wordyTerms)
    return shared >= 2 && (sameKind || share >= leastShare.plain) ? share : 0;
  return sameKind || shared >= 2 || share >= leastShare.plain || earlierTerms.length < briefTerms ? share : 0;
}
