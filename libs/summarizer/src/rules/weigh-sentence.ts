import { type Constraint, hardRuleWeight } from '#conversation';
import { type RuleCue, ruleCues } from '../languages/language.js';
import type { Analysis } from '../text/analysis.js';

/** Below this weight a sentence is no constraint. */
export const lightestWeight = 20;

/** The first of `ruleCues` that matches decides. */
const cueWeights: Readonly<Record<RuleCue, number>> = {
  need: 94,
  priceLimit: 90,
  approval: 90,
  deadline: 88,
  standing: 88,
  prohibition: 82,
  limit: 80,
  manner: 78,
  obligation: 78,
  restriction: 72,
  preference: 62,
  correction: 52,
  liking: 47,
  norm: 58,
  advice: 40,
  condition: 38,
  selfDescription: 36,
  revision: 24,
};

/** These cues describe the user, so they count even inside a question or a task. */
const personalCues: ReadonlySet<RuleCue> = new Set(['need', 'priceLimit', 'restriction', 'preference']);
const kindCues = ['priceLimit', 'deadline', 'approval'] as const;
const normCues = ['norm', 'advice', 'condition'] as const;
/** What is left of a cue's weight in a sentence of each kind. */
const shares = {
  question: 0.3,
  personalInQuestion: 0.75,
  needInQuestion: 0.9,
  passing: 0.75,
  hearsay: 0.6,
  needInHearsay: 0.85,
  cheer: 0.4,
  /** A light one is better told as a statement, which comes with what it points at. */
  pointsBack: 0.7,
  rulePointsBack: 0.92,
};
/** A cue after this share of a sentence is in a clause of its own. */
const lateClause = 0.3;
const emphasisBonus = 4;
const longSentence = { freeLength: 80, charactersPerPoint: 12, most: 6 };
const maxTerms = 12;
const longestStatement = 140;

export interface Rating {
  readonly cue: RuleCue;
  readonly weight: number;
  readonly personal: boolean;
  /** A statement: no question, hearsay or passing remark. */
  readonly plain: boolean;
}

/** A remark about oneself weighs too little to be kept, unless its message says nothing else. */
const selfRemark: Rating = { cue: 'selfDescription', weight: 14, personal: true, plain: true };

/** No rule, but it is quoted like one, so that the pool of lines can tell when a later one replaces it. */
const situation: Rating = { cue: 'selfDescription', weight: 55, personal: true, plain: true };

/** Weighs a sentence by its own words. Its place in the message is weighed by the caller. */
export function weighSentence(analysis: Analysis): Rating | undefined {
  const said = ruleCues.find((candidate) =>
    candidate === 'norm' ? statesNorm(analysis) : analysis.hasCue(candidate),
  );
  const cue = said ?? (changesValue(analysis) ? 'correction' : undefined);
  if ((!cue || cueWeights[cue] < situation.weight) && situationsIn(analysis).length > 0) return situation;
  if (!cue) return describesSelf(analysis) ? selfRemark : undefined;
  const personal = personalCues.has(cue);
  let weight = cueWeights[cue];
  if (analysis.isQuestion) weight *= questionShare(analysis, cue);
  if (analysis.hasMark('passing') && !outlastsHedge(analysis, cue)) weight *= shares.passing;
  if (analysis.hasMark('hearsay')) weight *= hearsayShare(analysis, cue);
  if (!personal && analysis.hasMark('pointsBack') && cue !== 'correction')
    weight *= weight >= hardRuleWeight ? shares.rulePointsBack : shares.pointsBack;
  if (analysis.isCheer) weight *= shares.cheer;
  const plain = weight === cueWeights[cue] && cue !== 'revision' && !analysis.asks;
  if (analysis.hasMark('emphasis')) weight += emphasisBonus;
  // People give their reasons for a preference, so there length is no sign of anything.
  if (cue !== 'preference') weight -= lengthPenalty(analysis.text.length);
  return { cue, weight, personal, plain };
}

/** A long sentence is more often an argument than a rule, and takes the room of two short ones. */
function lengthPenalty(length: number): number {
  const { freeLength, charactersPerPoint, most } = longSentence;
  return Math.min(most, Math.max(0, length - freeLength) / charactersPerPoint);
}

/** "Today" is part of a deadline. In "I prefer tea, but maybe I will try it", the doubt is about something else. */
function outlastsHedge(analysis: Analysis, cue: RuleCue): boolean {
  if (cue === 'preference') return analysis.hasMark('habitual');
  return cue === 'standing' || cue === 'deadline' || cue === 'need';
}

function questionShare(analysis: Analysis, cue: RuleCue): number {
  if (!personalCues.has(cue) || !speaksOfSelf(analysis, cue)) return shares.question;
  // "I avoid peanuts, so what can I cook?" starts as a statement.
  if (cue !== 'priceLimit' && !analysis.hasMark('question')) return 1;
  return cue === 'need' ? shares.needInQuestion : shares.personalInQuestion;
}

/** "I used to ski, but I avoid the cold." ends in the present. */
function hearsayShare(analysis: Analysis, cue: RuleCue): number {
  if (cue === 'need') return shares.needInHearsay;
  return cue === 'preference' && (analysis.placeOf(cue)! > lateClause || analysis.hasMark('habitual'))
    ? 1
    : shares.hearsay;
}

/** Where someone works or lives. A later statement of the same kind replaces it. */
function situationsIn(analysis: Analysis): string[] {
  const kinds = (['job', 'home'] as const).filter((kind) => analysis.hasMark(kind));
  return kinds.length > 0 && !analysis.isQuestion && !analysis.hasMark('hearsay') ? kinds : [];
}

/**
 * No list of wordings is complete, so other rules are recognised by their form: a statement that holds by itself,
 * with any word that restricts. "Customer names stay out of the logs."
 */
function statesNorm(analysis: Analysis): boolean {
  return restricts(analysis) && holdsByItself(analysis);
}

export function restricts(analysis: Analysis): boolean {
  return normCues.some((cue) => analysis.hasCue(cue));
}

/** Short, in the present, and no question, reply or request for one piece of work. */
export function holdsByItself(analysis: Analysis): boolean {
  return (
    analysis.text.length <= longestStatement &&
    !analysis.asks &&
    !analysis.isQuestion &&
    !analysis.isConversational &&
    !(['task', 'smallTalk', 'rolePlay'] as const).some((mark) => analysis.hasMark(mark)) &&
    analysis.terms().length + Number(/\d/.test(analysis.text)) >= 2
  );
}

/** "Cold climates make me miserable." With a figure it is a fact, such as an address or a booking code. */
function describesSelf(analysis: Analysis): boolean {
  if (/\d/.test(analysis.text) || !analysis.hasMark('self')) return false;
  return analysis.hasMark('habit') ? !analysis.asks : holdsByItself(analysis);
}

/** "Actually, $800." */
function changesValue(analysis: Analysis): boolean {
  return analysis.folded.length <= 40 && analysis.hasMark('secondThought') && /\d/.test(analysis.folded);
}

/** "What can I cook, given that I am allergic to eggs?" states a need. "Are cats allergic to milk?" does not. */
function speaksOfSelf(analysis: Analysis, cue: RuleCue): boolean {
  return cue === 'priceLimit' || analysis.hasMark('self');
}

export function subjectOf(analysis: Analysis): NonNullable<Constraint['subject']> {
  const amends =
    analysis.hasCue('correction') || analysis.hasCue('revision') || analysis.hasMark('secondThought');
  const kinds: string[] = [
    ...kindCues.filter((cue) => analysis.hasCue(cue)),
    ...(['money', 'date', 'diet', 'tongue'] as const).filter((cue) => analysis.hasMark(cue)),
    ...situationsIn(analysis),
  ];
  if (/(?<![a-z_\d])\d/.test(analysis.folded) && !kinds.includes('money') && !kinds.includes('date')) {
    // "Make it 800" may correct a price as well as a count.
    kinds.push('number', ...(amends || kinds.includes('priceLimit') ? ['money'] : []));
  }
  const words = analysis.hasMark('retraction') ? [] : analysis.terms().slice(0, maxTerms);
  const terms = [...words, ...kinds.map((kind) => `#${kind}`)];
  return amends ? { terms, amends } : { terms };
}
