import { longestSentence } from '../rules/excerpts.js';
import { Analysis } from '../text/analysis.js';
import { type Sentence, sentencesOf, type TextRange } from '../text/sentences.js';
import { PasteTracker } from './pastes.js';
import { isMasked, withMaskedQuotations } from './quotations.js';

// A message holds more than its writer's own words: what they paste, quote, make up, or send back from a prompt.

/** A longer message is a paste, and only a paragraph at either end of it may be the user's. */
const longestTyped = 3000;
const longestOwnParagraph = 700;

/** The headings under which the renderers of `libs/context` put text into a prompt. */
const promptHeading =
  /^[ \t]{0,8}\[(?:(?:Memory|History|Left out): |Recalled from |Later corrections\]|Pinned\]|Document[ \]])/m;
/** A pin and a document may hold blank lines, so nothing shows where they end. */
const openEndedHeading = /^[ \t]{0,8}\[(?:Pinned\]|Document[ \]])/m;
const paragraphBreak = /\n[ \t\r]{0,8}\n/g;
const sentenceBreak = /[.!?]\s+(?=\S)|[。！？](?=\S)/g;
const closingFence = /\n(?:```|~~~)\s*$/;

/** The sentences in which the writer speaks for themselves. Their `text` has each quotation masked, at its length. */
export function* ownSentencesOf(text: string): Generator<Sentence> {
  const paste = new PasteTracker();
  for (const { start, end } of readableStretches(text)) {
    const masked = withMaskedQuotations(text.slice(start, end));
    paste.enter(masked, closingFence.test(text.slice(Math.max(0, start - 16), start)));
    for (const sentence of sentencesOf(masked)) {
      if (sentence.text === '') continue;
      const line = masked.slice(sentence.line, sentence.line + longestSentence);
      if (sentence.block === 'code' || sentence.block === 'quoted' || isMasked(sentence.text)) {
        if (isMasked(sentence.text) || /^(?:```|~~~|>)/.test(line)) paste.passEnclosedText();
        continue;
      }
      const analysis = new Analysis(sentence.text.slice(0, longestSentence));
      if (startsFiction(analysis)) return;
      const own = paste.ownPartOf(sentence, analysis, line);
      const at = start + sentence.start;
      if (own !== '') yield { ...sentence, text: own, start: at, end: at + own.length };
    }
  }
}

/** "I prefer role-playing games" starts none. */
function startsFiction(sentence: Analysis): boolean {
  if (!sentence.hasMark('rolePlay')) return sentence.shows('fiction');
  return !sentence.hasCue('preference') && !sentence.states('fondness') && !sentence.states('routine');
}

function readableStretches(text: string): TextRange[] {
  const heading = text.search(promptHeading);
  if (heading < 0 && text.length <= longestTyped) return [{ start: 0, end: text.length }];
  const head = { start: 0, end: heading >= 0 && heading <= longestTyped ? heading : openingEnd(text) };
  const start = heading < 0 ? closingStart(text) : startAfterNotes(text);
  return start === undefined || start < head.end ? [head] : [head, { start, end: text.length }];
}

/** The end of a long message's first line, or else of its first sentence. */
function openingEnd(text: string): number {
  const opening = text.slice(0, longestOwnParagraph);
  const lineEnd = opening.indexOf('\n');
  return lineEnd >= 0 ? lineEnd : opening.search(sentenceBreak) + 1;
}

/** The start of a long message's last paragraph, or else of its last sentence. */
function closingStart(text: string): number | undefined {
  return afterLast(paragraphBreak, text) ?? afterLast(sentenceBreak, text);
}

/** A recalled message of several paragraphs ends in three quotation marks. */
function startAfterNotes(text: string): number | undefined {
  const start = openEndedHeading.test(text) ? undefined : afterLast(paragraphBreak, text);
  const rest = text.slice(start ?? text.length);
  return promptHeading.test(rest) || rest.includes('"""') ? undefined : start;
}

function afterLast(separator: RegExp, text: string): number | undefined {
  const from = Math.max(0, text.length - longestOwnParagraph);
  const last = [...text.slice(from).trimEnd().matchAll(separator)].at(-1);
  return last && from + last.index + last[0].length;
}
