import type { SourcePassage } from '../ports/summarizer.js';
import type { Reading } from '../text/reading.js';
import { holdsByItself, restricts, type Verdict } from './weigh-sentence.js';

// Users set their terms when they open a conversation, in any words and any language. So there a sentence needs no cue.

const openingStatement: Verdict = { cue: 'condition', weight: 58, personal: false, plain: true };
/** Any other sentence, kept only where the opening shows no hard rule: it may be one that was not recognised. */
export const openingRemark: Verdict = { cue: 'condition', weight: 24, personal: false, plain: false };

/** The turn of the user's first message, where the passages reach back to it. The assistant may have greeted them. */
export function openingTurnOf(passages: readonly SourcePassage[]): number {
  const greeted = passages[0]?.turn === 1 && passages.find(({ role }) => role === 'user')?.turn === 2;
  return greeted ? 2 : 1;
}

/** The sentence's own verdict, or that of an opening statement where that weighs more. */
export function weighOpening(reading: Reading, own: Verdict | undefined): Verdict | undefined {
  if (own && own.weight >= openingStatement.weight) return own;
  const states = holdsByItself(reading) || (!reading.asks && saysSomething(reading) && restricts(reading));
  if (states) return openingStatement;
  // A lighter verdict would be dropped, and the sentence could not be kept as a remark either.
  return own && own.weight >= openingRemark.weight ? own : undefined;
}

/** No greeting or bare reply, nor a question unless it restricts: "Could you leave my sister out of it?" */
export function saysSomething(reading: Reading): boolean {
  if (reading.asks && !restricts(reading)) return false;
  const terms = reading.terms().length + Number(/\d/.test(reading.text));
  // Japanese in hiragana has no terms.
  return reading.shows('smallTalk') ? terms >= 4 : terms >= 2 || reading.text.length >= 16;
}
