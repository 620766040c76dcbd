import { fold, lexicons } from '../languages/lexicon.js';

export interface TextRange {
  readonly start: number;
  readonly end: number;
}

export interface Sentence extends TextRange {
  /** Verbatim, without a list marker. */
  readonly text: string;
  /** The offset at which its line starts. */
  readonly line: number;
  /** `quoted` is a block quote. `code` is a fenced block, or a line that is blank or looks like code or data. */
  readonly block: 'prose' | 'item' | 'quoted' | 'code';
}

const abbreviations = new Set(lexicons.flatMap(({ language }) => fold(language.abbreviations).split(' ')));
const lineMarker =
  /^\s{0,40}(?:(>)[> ]{0,8}|([-*+•–]\s|[・•]|\d{1,3}[.)]\s|\d{1,3}[、）])\s{0,4}(?:\[[ x]\] )?|#{1,6} )?/;
const codeLine = new RegExp(
  [
    String.raw`^(?:\/\/|\/\*|\* @|#include|#!|# [a-z]|<\/?\w+[ >]|"""|'''|[{[]\s*["{[]|"[\w-]+": |at \S+ \()`,
    String.raw`^(?:(?:import|from) \S+ (?:import|from) |(?:def|function|class|const|let|var) \w+ ?[(=:{])`,
    String.raw`^(?:(?:raise|throw new|return|await) )?[\w.]+\(.*\);?$|^[a-z_][\w.]* [+:]?= [^$€£]|^\w*(?:Error|Exception): `,
    String.raw`^(?![A-Z][\w']* [a-z]).*(?:[{}]|\);|\},)$`,
  ].join('|'),
);
const terminator = /[.!?…]{1,8}["'”’»)\]*]{0,3}(?=\s|$)|[。！？]{1,8}[」』”）]{0,3}|[!?](?=[\u3040-\u9fff])/g;
/** After this many characters any full stop ends the sentence, even that of an abbreviation. */
const maxUnsplitLength = 4000;
const germanOrdinal = /(?:\b(?:am|dem|den|der|des|zum|vom|im|ab|bis|zur|das|die|jeden) \d{1,3}$)/i;
const germanMonth = /^\s(?:Jan|Feb|Mär|Apr|Mai\b|Jun|Jul|Aug|Sep|Okt|Nov|Dez)/;

/** Lazy, and linear in the text. A sentence may be of any length. */
export function* sentencesOf(text: string): Generator<Sentence> {
  // A fence that is never closed hides nothing: the user's own words may follow it.
  const lastFence = Math.max(text.lastIndexOf('```'), text.lastIndexOf('~~~'));
  let fenced = false;
  let afterCode = false;
  for (const { start, end } of linesOf(text)) {
    const line = text.slice(start, end);
    const fence = /^\s{0,8}(?:```|~~~)(?![^`]{0,400}```)/.test(line);
    if (fence) fenced = !fenced && lastFence >= end;
    const [marker = '', quoted, item] = lineMarker.exec(line) ?? [];
    const body = line.slice(marker.length).trimEnd();
    const offset = start + marker.length;
    afterCode = !fence && (looksLikeCode(line) || (afterCode && /^(?:\t| {2}|\r?$)/.test(line)));
    if (fence || fenced || afterCode || body === '') {
      yield { text: body, start: offset, end: offset + body.length, line: start, block: 'code' };
      continue;
    }
    const block = quoted ? 'quoted' : item ? 'item' : 'prose';
    let from = 0;
    for (const to of sentenceEnds(body)) {
      const sentence = body.slice(from, to).trimStart();
      from = to;
      if (sentence)
        yield {
          text: sentence,
          start: offset + to - sentence.length,
          end: offset + to,
          line: start,
          block,
        };
    }
  }
}

function looksLikeCode(line: string): boolean {
  // A long line may start as data and end in the user's own words, so its sentences are read one by one.
  return line.length <= 200 && codeLine.test(line.trim());
}

/** A line that was only wrapped, as in an e-mail, runs on into the next. */
function* linesOf(text: string): Generator<TextRange> {
  let start = 0;
  let lineStart = 0;
  while (lineStart <= text.length) {
    const found = text.indexOf('\n', lineStart);
    const end = found < 0 ? text.length : found;
    const width = end - lineStart;
    const wrapped =
      width >= 60 &&
      width <= 120 &&
      end - start < 300 &&
      /[\p{L},]\r?\n\p{Ll}/u.test(text.slice(end - 2, end + 2)) &&
      /^\p{Lu}/u.test(text.charAt(start));
    lineStart = end + 1;
    if (wrapped) continue;
    yield { start, end };
    start = lineStart;
  }
}

function* sentenceEnds(line: string): Generator<number> {
  let last = 0;
  for (const match of line.matchAll(terminator)) {
    const end = match.index + match[0].length;
    const before = line.slice(Math.max(0, match.index - 16), match.index);
    if (end - last > maxUnsplitLength || endsSentence(match[0], before, line.slice(end, end + 8)))
      yield (last = end);
  }
  yield line.length;
}

function endsSentence(mark: string, before: string, after: string): boolean {
  // A quotation or an ellipsis that the sentence carries on from.
  if (mark.length > 1 && /^\s\p{Ll}/u.test(after) && !/^[!?]+$/.test(mark)) return false;
  if (/[」』]$/.test(mark) && /^[とっ]/.test(after)) return false;
  if (mark !== '.') return true;
  if (/\d$/.test(before))
    return !germanOrdinal.test(before) && !(/\b\d\d?$/.test(before) && germanMonth.test(after));
  const word = /[\p{L}.]*$/u.exec(before)?.[0] ?? '';
  if (/^(?:no|nr|max|min|mar|mind|ex|co)$/i.test(word)) return !/^\s[\d$€£]/.test(after);
  if (/^(?:etc|usw|[ap]\.m|\p{Lu}\.\p{Lu})$/u.test(word)) return /^\s\p{Lu}/u.test(after);
  const initial =
    /^(?:\p{Lu}|[zdu])$/u.test(word) && !/\b(?:plan|option|vitamin|type|group|class|gate) .$/i.test(before);
  return !initial && !(word && abbreviations.has(fold(word)));
}

/** The index, or the next one where it would split a surrogate pair. */
export function betweenCharacters(text: string, index: number): number {
  return /[\udc00-\udfff]/.test(text.charAt(index)) ? index + 1 : index;
}
