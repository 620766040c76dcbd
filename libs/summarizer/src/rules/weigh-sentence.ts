import type { Constraint } from '#conversation';
import { type RuleCue, ruleCues } from '../languages/language.js';
import type { Reading } from '../text/reading.js';

/** From this weight a constraint is a hard rule. */
export const hardRuleWeight = 70;
/** From this weight it is at least a stated preference. Lighter ones give way to a summary's prose. */
export const preferenceWeight = 45;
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

/** These speak of the user, so they hold whatever question or task they come with. */
const personalCues: ReadonlySet<RuleCue> = new Set(['need', 'priceLimit', 'restriction', 'preference']);
const kindCues = ['priceLimit', 'deadline', 'approval'] as const;
const normCues = ['norm', 'advice', 'condition'] as const;
const mostTerms = 12;
const longestStatement = 140;

export interface Verdict {
  readonly cue: RuleCue;
  readonly weight: number;
  readonly personal: boolean;
  /** A statement: no question, hearsay or passing remark. */
  readonly plain: boolean;
}

/** Too light to be kept, unless its message says nothing else. */
const selfRemark: Verdict = { cue: 'selfDescription', weight: 14, personal: true, plain: true };

/** Weighs a sentence by its own words. Its place in the message is weighed by the caller. */
export function weighSentence(reading: Reading): Verdict | undefined {
  const said = ruleCues.find((candidate) =>
    candidate === 'norm' ? statesNorm(reading) : reading.says(candidate),
  );
  const cue = said ?? (changesValue(reading) ? 'correction' : undefined);
  if (!cue) return describesSelf(reading) ? selfRemark : undefined;
  const personal = personalCues.has(cue);
  let weight = cueWeights[cue];
  if (isQuestion(reading))
    weight *= personal && speaksOfSelf(reading, cue) ? (cue === 'need' ? 0.9 : 0.75) : 0.3;
  if (cue !== 'standing' && cue !== 'deadline' && cue !== 'need' && reading.shows('passing')) weight *= 0.75;
  if (reading.shows('hearsay')) weight *= cue === 'need' ? 0.85 : 0.6;
  const plain = weight === cueWeights[cue] && cue !== 'revision' && !reading.asks;
  if (reading.shows('emphasis')) weight += 4;
  // A long sentence is more often an argument than a rule, and takes the room of two short ones.
  weight -= Math.min(6, Math.max(0, reading.text.length - 80) / 12);
  return { cue, weight, personal, plain };
}

/**
 * No list of wordings is complete, so the rest are told by their form: a statement that holds by itself, with any
 * word that restricts. "Customer names stay out of the logs."
 */
function statesNorm(reading: Reading): boolean {
  return restricts(reading) && holdsByItself(reading);
}

export function restricts(reading: Reading): boolean {
  return normCues.some((cue) => reading.says(cue));
}

/** Short, in the present, and no question, reply or request for one piece of work. */
export function holdsByItself(reading: Reading): boolean {
  return (
    reading.text.length <= longestStatement &&
    !reading.asks &&
    !reading.converses &&
    !(['task', 'smallTalk', 'rolePlay'] as const).some((mark) => reading.shows(mark)) &&
    reading.terms().length + Number(/\d/.test(reading.text)) >= 2
  );
}

/** "Cold climates make me miserable." With a figure it is a fact, such as an address or a booking code. */
function describesSelf(reading: Reading): boolean {
  if (/\d/.test(reading.text) || !reading.shows('self')) return false;
  return reading.shows('habit') ? !reading.asks : holdsByItself(reading);
}

/** "Actually, $800." */
function changesValue(reading: Reading): boolean {
  return reading.folded.length <= 40 && reading.shows('secondThought') && /\d/.test(reading.folded);
}

function isQuestion(reading: Reading): boolean {
  // "Never use tabs, ok?" ends like a question, and "what is the deadline" does not.
  return (
    reading.shows('question') &&
    (reading.asks || !/[.!。]$/.test(reading.folded)) &&
    !reading.shows('request')
  );
}

/** "What can I cook, given that I am allergic to eggs?" states a need. "Are cats allergic to milk?" does not. */
function speaksOfSelf(reading: Reading, cue: RuleCue): boolean {
  return cue === 'priceLimit' || reading.shows('self');
}

export function subjectOf(reading: Reading): NonNullable<Constraint['subject']> {
  const amends = reading.says('correction') || reading.says('revision') || reading.shows('secondThought');
  const kinds: string[] = [
    ...kindCues.filter((cue) => reading.says(cue)),
    ...(['money', 'date', 'diet', 'tongue'] as const).filter((cue) => reading.shows(cue)),
  ];
  if (/(?<![a-z_\d])\d/.test(reading.folded) && !kinds.includes('money') && !kinds.includes('date')) {
    // "Make it 800" may correct a price as well as a count.
    kinds.push('number', ...(amends || kinds.includes('priceLimit') ? ['money'] : []));
  }
  const words = reading.shows('retraction') ? [] : reading.terms().slice(0, mostTerms);
  const terms = [...words, ...kinds.map((kind) => `#${kind}`)];
  return amends ? { terms, amends } : { terms };
}
