import { hardRuleWeight, preferenceWeight, type SummaryLine, worthOf } from '#conversation';
import { countTokens } from '#messages';
import type { Analysis } from '../text/analysis.js';
import type { Steps } from '../text/steps.js';
import { detailsOf, scoreOf } from './details.js';

/** No statement outranks a hard rule, or a change in a work log. */
const greatestWorth = 66;

/** A line with this score for each token has half of the greatest worth. */
const middlingDensity = 0.1;

/** A line's label and line break, and enough more that a fragment does not win by being short. */
const frameTokens = 16;

const dateScore = 0.8;

/** What is left of a line's worth where better lines have told all of its details. */
const repeatedShare = 0.35;

/** Factors for the kind of sentence. */
const merits = {
  self: 1.3,
  event: 1.7,
  decision: 1.3,
  question: 0.35,
  smallTalk: 0.8,
  addressesListener: 0.6,
};

/** From this weight a preference is stated plainly. A lighter one is a statement with a bonus. */
const statedPreferenceWeight = 59;
const likingBonus = 5;

/** A preference with fewer details than this is a phrase, such as "Stay positive!". */
const tellingScore = 1;

function meritOf(analysis: Analysis, isPerson: boolean): number {
  const isAboutSelf = isPerson && analysis.hasMark('self');
  return (
    (isAboutSelf ? merits.self : 1) *
    (analysis.hasMark('decision') ? merits.decision : analysis.hasMark('event') ? merits.event : 1) *
    (analysis.asks ? merits.question : 1) *
    (analysis.hasMark('smallTalk') ? merits.smallTalk : 1) *
    (isPerson && !isAboutSelf && analysis.hasMark('listener') ? merits.addressesListener : 1)
  );
}

/**
 * What a sentence tells for its tokens, from 0 to `greatestWorth`. `isPerson` is false for a model, whose "I" states
 * no fact about anyone. `merit` is a factor for where the sentence stands.
 */
export function worthOfSentence(
  analysis: Analysis,
  { isPerson, merit = 1, line = analysis.text }: { isPerson: boolean; merit?: number; line?: string },
): number {
  const score = scoreOf(detailsOf(line)) + (analysis.hasMark('date') ? dateScore : 0);
  const density = (merit * meritOf(analysis, isPerson) * score) / (countTokens(line) + frameTokens);
  return Math.round((greatestWorth * density) / (density + middlingDensity));
}

/** A hard rule, a correction and a stated preference keep their weight. Other constraints compete as statements. */
export function worthOfConstraint({ quote, weight, subject }: SummaryLine, analysis: Analysis): number {
  const isCheer =
    /[!！]$/.test(quote) && scoreOf(detailsOf(quote)) < 2 * tellingScore && !analysis.hasMark('self');
  if (weight >= hardRuleWeight || subject?.amends) return weight;
  const worth = worthOfSentence(analysis, { isPerson: true });
  if (weight < preferenceWeight || isCheer || analysis.hasMark('smallTalk')) return worth;
  return weight >= statedPreferenceWeight
    ? Math.max(weight, worth)
    : Math.min(greatestWorth, worth + likingBonus);
}

/** Lowers each line by the share of its details that better lines tell too, so that the best cover many subjects. */
export function* discountingRepeats(lines: readonly SummaryLine[]): Steps<SummaryLine[]> {
  const told = new Set<string>();
  const worths = new Map<SummaryLine, number>();
  for (const line of lines.toSorted((a, b) => worthOf(b) - worthOf(a))) {
    const details = detailsOf(line.quote);
    const newShare = scoreOf(details, told) / scoreOf(details) || 0;
    worths.set(line, Math.round(worthOf(line) * (repeatedShare + (1 - repeatedShare) * newShare)));
    for (const word of details.keys()) told.add(word);
    yield;
  }
  return lines.map((line) => ({ ...line, worth: worths.get(line) }));
}
