import type { SourcePassage } from '../ports/summarizer.js';
import type { Analysis } from '../text/analysis.js';
import { holdsByItself, restricts, type Rating } from './weigh-sentence.js';

// Users state their rules in their first message, in any words and language. So a sentence there needs no cue.

const openingStatement: Rating = { cue: 'condition', weight: 58, personal: false, plain: true };
/** Any other sentence, kept only where the opening shows no hard rule: it may be one that was not recognised. */
export const openingRemark: Rating = { cue: 'condition', weight: 24, personal: false, plain: false };

/** Users set rules while they settle in, more often than later. */
const earlyTurns = { surely: 10, possibly: 40 };

/** From 1 for the first turns of a conversation down to 0. */
export function earlyShare(turn: number): number {
  const { surely, possibly } = earlyTurns;
  return Math.max(0, Math.min(1, (possibly - turn) / (possibly - surely)));
}

/** The turn of the user's first message, where the passages reach back to it. The assistant may have greeted them. */
export function openingTurnOf(passages: readonly SourcePassage[]): number {
  const greeted = passages[0]?.turn === 1 && passages.find(({ role }) => role === 'user')?.turn === 2;
  return greeted ? 2 : 1;
}

/** The sentence's own rating, or that of an opening statement where that weighs more. */
export function weighOpening(analysis: Analysis, own: Rating | undefined): Rating | undefined {
  if (own && own.weight >= openingStatement.weight) return own;
  const states =
    holdsByItself(analysis) || (!analysis.asks && saysSomething(analysis) && restricts(analysis));
  if (states) return openingStatement;
  // A lighter rating would be dropped, and the sentence could not be kept as a remark either.
  return own && own.weight >= openingRemark.weight ? own : undefined;
}

/** False for a greeting, a bare reply, and a question unless it restricts: "Could you leave my sister out of it?" */
export function saysSomething(analysis: Analysis): boolean {
  if (analysis.asks && !restricts(analysis)) return false;
  const terms = analysis.terms().length + Number(/\d/.test(analysis.text));
  // Japanese in hiragana has no terms.
  return analysis.hasMark('smallTalk') ? terms >= 4 : terms >= 2 || analysis.text.length >= 16;
}
