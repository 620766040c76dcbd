import type { Constraint } from '#conversation';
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

/** Weighs a sentence by its own words. Its place in the message is weighed by the caller. */
export function weighSentence(analysis: Analysis): Rating | undefined {
  const said = ruleCues.find((candidate) =>
    candidate === 'norm' ? statesNorm(analysis) : analysis.hasCue(candidate),
  );
  const cue = said ?? (changesValue(analysis) ? 'correction' : undefined);
  if (!cue) return describesSelf(analysis) ? selfRemark : undefined;
  const personal = personalCues.has(cue);
  let weight = cueWeights[cue];
  if (isQuestion(analysis))
    weight *= personal && speaksOfSelf(analysis, cue) ? (cue === 'need' ? 0.9 : 0.75) : 0.3;
  if (cue !== 'standing' && cue !== 'deadline' && cue !== 'need' && analysis.hasMark('passing'))
    weight *= 0.75;
  if (analysis.hasMark('hearsay')) weight *= cue === 'need' ? 0.85 : 0.6;
  const plain = weight === cueWeights[cue] && cue !== 'revision' && !analysis.asks;
  if (analysis.hasMark('emphasis')) weight += 4;
  // A long sentence is more often an argument than a rule, and takes the room of two short ones.
  weight -= Math.min(6, Math.max(0, analysis.text.length - 80) / 12);
  return { cue, weight, personal, plain };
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

function isQuestion(analysis: Analysis): boolean {
  // "Never use tabs, ok?" ends like a question, and "what is the deadline" does not.
  return (
    analysis.hasMark('question') &&
    (analysis.asks || !/[.!。]$/.test(analysis.folded)) &&
    !analysis.hasMark('request')
  );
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
  ];
  if (/(?<![a-z_\d])\d/.test(analysis.folded) && !kinds.includes('money') && !kinds.includes('date')) {
    // "Make it 800" may correct a price as well as a count.
    kinds.push('number', ...(amends || kinds.includes('priceLimit') ? ['money'] : []));
  }
  const words = analysis.hasMark('retraction') ? [] : analysis.terms().slice(0, maxTerms);
  const terms = [...words, ...kinds.map((kind) => `#${kind}`)];
  return amends ? { terms, amends } : { terms };
}
