import { ruleCues } from '../languages/language.js';
import { Analysis } from '../text/analysis.js';
import { betweenCharacters, type Sentence, sentencesOf } from '../text/sentences.js';

/** No cue is matched against more than this, which bounds the cost of every expression. */
export const longestSentence = 480;
const overlap = 120;
const leadIn = 70;
const excerptLength = 300;
const excerptCues = ruleCues.slice(0, ruleCues.indexOf('liking'));

/** The sentences of a message. A run-on that is too long to quote gives only the stretches around its rules. */
export function* quotableSentences(text: string): Generator<Sentence> {
  for (const sentence of sentencesOf(text)) {
    if (sentence.block === 'code' || !/[\p{L}\p{N}]/u.test(sentence.text)) continue;
    if (sentence.text.length <= longestSentence) yield sentence;
    else yield* excerptsOf(sentence);
  }
}

function* excerptsOf(runOn: Sentence): Generator<Sentence> {
  const { text } = runOn;
  let cursor = 0;
  let quotedTo = 0;
  while (cursor < text.length) {
    const window = text.slice(cursor, cursor + longestSentence);
    const place = firstCuePlace(window);
    if (place === undefined) {
      cursor += cursor + longestSentence >= text.length ? longestSentence : longestSentence - overlap;
      continue;
    }
    const cueAt = cursor + Math.floor(place * window.length);
    const start = clauseStart(text, Math.max(quotedTo, cueAt - leadIn), cueAt);
    const end = clauseEnd(text, start + excerptLength);
    yield { ...runOn, text: text.slice(start, end), start: runOn.start + start, end: runOn.start + end };
    cursor = quotedTo = end;
  }
}

function firstCuePlace(window: string): number | undefined {
  // Encoded data and repeated characters hold no words, and are the worst case for the expressions.
  if (!/[ \u3040-\u9fff]/.test(window)) return undefined;
  const analysis = new Analysis(
    window.replace(/\S{60,}/g, (run) => (/[\u3040-\u9fff]/.test(run) ? run : '~ '.repeat(run.length / 2))),
  );
  const places = excerptCues.flatMap((cue) => analysis.placeOf(cue) ?? []);
  return places.length === 0 ? undefined : Math.min(...places);
}

function clauseStart(text: string, earliest: number, cueAt: number): number {
  if (earliest === 0) return 0;
  const lead = text.slice(earliest, cueAt);
  const boundary = /[,;:] |[，、；]/.exec(lead) ?? /\s/.exec(lead);
  return boundary ? earliest + boundary.index + boundary[0].length : betweenCharacters(text, earliest);
}

function clauseEnd(text: string, latest: number): number {
  if (latest >= text.length) return text.length;
  const boundary = /[\s，、；][^\s，、；]*$/.exec(text.slice(latest - 40, latest));
  return boundary ? latest - 40 + boundary.index : betweenCharacters(text, latest);
}
