import type { ProseCandidate } from './prose-candidates.js';

const maxItems = 24;
/** What is left of a term's worth once a chosen sentence has said it. */
const repeatedTermShare = 0.15;
/** What is left of a sentence's worth for each one already chosen from its turn or input. */
const sameOriginShare = 0.75;

/**
 * Best first. A sentence is worth the terms that it adds to those before it, for its length, and a term is worth
 * more the more sentences use it. So the choice covers the main subjects, and each of them once.
 */
export function rankProse(candidates: readonly ProseCandidate[]): ProseCandidate[] {
  const terms = new Map<string, { uses: number; worth: number }>();
  const origins = new Map<number, { share: number }>();
  const distinct = new Map(candidates.map((candidate) => [candidate.text, candidate]));
  const remaining = [...distinct.values()].map((candidate) => {
    const origin = origins.get(candidate.origin) ?? { share: 1 };
    origins.set(candidate.origin, origin);
    const own = candidate.terms.map((text) => {
      const term = terms.get(text) ?? { uses: 0, worth: 0 };
      terms.set(text, term);
      term.worth = 1 + Math.log(++term.uses) / 2;
      return term;
    });
    return { candidate, origin, terms: own, scale: candidate.merit / (candidate.text.length + 40) ** 0.75 };
  });

  const ranked: ProseCandidate[] = [];
  while (ranked.length < maxItems) {
    const scores = remaining.map(
      (entry) => entry.scale * entry.origin.share * entry.terms.reduce((sum, term) => sum + term.worth, 0),
    );
    const best = scores.reduce((most, score) => Math.max(most, score), 0);
    // A sentence with no terms is chosen only where there is nothing else.
    const [chosen] = best > 0 || ranked.length === 0 ? remaining.splice(scores.indexOf(best), 1) : [];
    if (!chosen) break;
    ranked.push(chosen.candidate);
    chosen.origin.share *= sameOriginShare;
    for (const term of chosen.terms) term.worth *= repeatedTermShare;
  }
  return ranked;
}
