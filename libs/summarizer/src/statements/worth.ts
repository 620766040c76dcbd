import { preferenceWeight, replacingKinds, type SummaryLine, worthOf } from '#conversation';
import { countTokens } from '#messages';
import type { Analysis } from '../text/analysis.js';
import { detailsOf, scoreOf } from './details.js';

/** From this weight a preference is stated plainly. A lighter one competes as a statement. */
const statedPreferenceWeight = 59;

/** No statement outranks a plainly stated preference, nor claims the room that a prompt holds for those. */
export const greatestWorth = 57;

/** A line with this value for each token has half of the greatest worth. */
const middlingDensity = 0.1;

/** A line's label and line break, and enough more that a fragment does not win by being short. */
const frameTokens = 12;

const dateScore = 0.5;

/** "Understood, I have noted that." has words of its own, but no more than this score. */
const leastScoreAfterAssent = 1.5;

/** What is left of a line's worth where better lines have told all of its details. */
const repeatedShare = 0.45;

/** Factors for the kind of sentence, after how often each kind holds the answer to a later question. */
const merits = {
  self: 1.4,
  event: 1.9,
  decision: 1.5,
  liking: 1.5,
  /** "A" and "some" bring something new into a conversation. */
  introduces: 1.3,
  question: 0.35,
  smallTalk: 0.8,
  addressesListener: 0.5,
  /** For a constraint, which is quoted without the sentence that it points back at. */
  dangling: 0.6,
};

/** Few people type more than this into a chat at once. */
const typedLength = 500;
const lengthExponent = 0.4;

/** A longer message is an essay or a pasted text, and each of its sentences says less about this conversation. */
export function lengthMerit(messageLength: number): number {
  return Math.min(1, typedLength / messageLength) ** lengthExponent;
}

function meritOf(analysis: Analysis, isPerson: boolean): number {
  const isAboutSelf = isPerson && analysis.hasMark('self');
  return (
    (isAboutSelf ? merits.self : 1) *
    (isAboutSelf && analysis.hasCue('liking') ? merits.liking : 1) *
    (isPerson && analysis.hasMark('introduces') ? merits.introduces : 1) *
    (analysis.hasMark('event') ? merits.event : analysis.hasMark('decision') ? merits.decision : 1) *
    (analysis.isQuestion ? merits.question : 1) *
    (analysis.hasMark('smallTalk') ? merits.smallTalk : 1) *
    (isPerson && !isAboutSelf && analysis.hasMark('listener') ? merits.addressesListener : 1)
  );
}

/** What a sentence tells: about 1 for each rare word, by the merit of its kind. `names` are those of the speakers. */
export function valueOf(
  analysis: Analysis,
  { isPerson, names }: { isPerson: boolean; names?: ReadonlySet<string> },
): number {
  const score = scoreOf(detailsOf(analysis.text, names));
  const saysNothing =
    score === 0 ||
    (score < leastScoreAfterAssent && analysis.hasMark('acknowledges') && !/\d/.test(analysis.text));
  return saysNothing ? 0 : meritOf(analysis, isPerson) * (score + (analysis.hasMark('date') ? dateScore : 0));
}

/** From 0 to `greatestWorth`, by the value for each token. */
export function worthFor(value: number, tokens: number): number {
  const density = value / (tokens + frameTokens);
  return Math.round((greatestWorth * density) / (density + middlingDensity));
}

/** A hard rule and a stated preference keep their weight. Other constraints compete as statements. */
export function worthOfConstraint(
  { quote, weight, subject }: SummaryLine,
  analysis: Analysis,
  messageLength: number,
): number {
  if (weight >= statedPreferenceWeight) return weight;
  if (subject?.terms.some((term) => replacingKinds.has(term))) return greatestWorth;
  const merit = lengthMerit(messageLength) * (analysis.hasMark('pointsBack') ? merits.dangling : 1);
  const worth = worthFor(merit * valueOf(analysis, { isPerson: true }), countTokens(quote));
  const isCorrection = subject?.amends === true && weight >= preferenceWeight;
  return isCorrection ? Math.min(greatestWorth, Math.max(worth, weight)) : worth;
}

/**
 * Lowers each line by the share of its details that better lines tell too, so that the best cover many subjects.
 * The lines of one group, such as an input of a roll-up, were compared before and do not lower each other again.
 */
export function discountRepeats(groups: readonly (readonly SummaryLine[])[]): SummaryLine[] {
  const entries = groups.flatMap((lines, group) =>
    lines.map((line) => ({ line, group, worth: worthOf(line) })),
  );
  const firstTellers = new Map<string, number>();
  for (const entry of entries.toSorted((a, b) => b.worth - a.worth)) {
    const details = detailsOf(entry.line.quote);
    const isTold = (word: string): boolean => (firstTellers.get(word) ?? entry.group) !== entry.group;
    const newShare = details.size === 0 ? 1 : scoreOf(details, isTold) / scoreOf(details) || 0;
    entry.worth = Math.round(entry.worth * (repeatedShare + (1 - repeatedShare) * newShare));
    for (const word of details.keys()) if (!firstTellers.has(word)) firstTellers.set(word, entry.group);
  }
  return entries.map(({ line, worth }) => ({ ...line, worth }));
}
