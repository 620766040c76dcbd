import { betweenCharacters, type Sentence, sentencesOf, type TextRange } from './sentences.js';

/** A text that runs on for longer is data, of which a summary has room for only a part. */
const maxLength = 3000;
const maxJoinedPieces = 12;
const finalMark = /[.!?…。！？।؟۔]["'”’»」』）)\]*]*$/;

/** One letter of any script, two Cyrillic ones, a short word with no vowel, or a title that comes before a name. */
const mayBeAbbreviation =
  /^(?:\p{L}|\p{Script=Cyrillic}{2}|[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,3}|Capt|Col|Gen|Maj|Adm|Rev|Hon|Gov|Sen|Rep|Pres|Atty|Ing|Dott|Avv|Lic|Mag|Dipl)$/u;
/** As in "Dr. med." */
const followsAbbreviation = /(?:^|\s)\p{Lu}\p{Ll}{1,3}\.(?: \p{Ll}{2,4}\.){1,2}$/u;

/**
 * The whole sentences that a range of a text touches, verbatim. Unlike `sentencesOf`, it follows a sentence over
 * line breaks, as in an address. Where the end is in doubt it takes more, since half a fact misleads.
 */
export function sentenceAround(text: string, range: TextRange): string {
  const offset = Math.max(0, range.start - 2 * maxLength);
  const near = text.slice(offset, range.end + 2 * maxLength);
  const phrase = { start: range.start - offset, end: range.end - offset };
  const pieces = [...sentencesOf(near)].filter((piece) => piece.text !== '');
  const touches = ({ start, end }: Sentence): boolean => start < phrase.end && end > phrase.start;
  let [first, last] = [pieces.findIndex(touches), pieces.findLastIndex(touches)];
  if (first < 0) return near.slice(phrase.start, phrase.end);

  const joins = (index: number): boolean => {
    const [before, after] = [pieces[index], pieces[index + 1]];
    return !!before && !!after && last - first < maxJoinedPieces && runsOn(near, before, after);
  };
  // A list belongs to the line that leads into it, but an item stands by itself.
  const isItem = pieces[last]!.block === 'item';
  while (joins(last) && !(isItem && startsItem(pieces, last + 1))) last++;
  while (joins(first - 1) && !startsItem(pieces, first)) first--;
  const whole = {
    start: Math.min(pieces[first]!.start, phrase.start),
    end: Math.max(pieces[last]!.end, phrase.end),
  };
  return shortened(near, whole, phrase);
}

function startsItem(pieces: readonly Sentence[], index: number): boolean {
  return pieces[index]?.block === 'item' && pieces[index].line !== pieces[index - 1]?.line;
}

function runsOn(text: string, before: Sentence, after: Sentence): boolean {
  if (before.block === 'code' || after.block === 'code') return false;
  if (/[:：]$/.test(before.text)) return true;
  const gap = text.slice(before.end, after.start);
  if (/\n\s*\n/.test(gap)) return false;
  if (!finalMark.test(before.text)) return true;
  // An abbreviation that no lexicon lists, as in "Hauptstr. 5", "Dept. of Health" or "ул. Ленина".
  const lastWord = /(?:^|[\s(])(\p{L}+)\.$/u.exec(before.text.slice(-40))?.[1];
  if (lastWord !== undefined && /^[\d#]/.test(after.text) && after.block !== 'item') return true;
  if (/^\p{Lu}\p{Ll}{1,4}$/u.test(lastWord ?? '') && /^\p{Ll}/u.test(after.text)) return true;
  if (
    mayBeAbbreviation.test(lastWord ?? '') ||
    followsAbbreviation.test(text.slice(Math.max(0, before.end - 40), before.end))
  )
    return true;
  // An abbreviation that ends a line, as in "12 Elm St.", shows once the two lines are read as one.
  const [joined] = sentencesOf(`${before.text} ${after.text}`);
  return gap.includes('\n') && joined!.end > before.text.length;
}

/** Of an overlong sentence, the whole words on either side of the phrase. */
function shortened(text: string, whole: TextRange, phrase: TextRange): string {
  if (whole.end - whole.start <= maxLength) return text.slice(whole.start, whole.end);
  const reach = maxLength / 6;
  const start = betweenCharacters(text, Math.max(whole.start, phrase.start - reach));
  const end = betweenCharacters(text, Math.min(whole.end, phrase.end + reach));
  const lead = text.slice(start, phrase.start);
  const rest = text.slice(phrase.end, end);
  return (
    (start > whole.start ? lead.replace(/^\S*\s+/, '') : lead) +
    text.slice(phrase.start, phrase.end) +
    (end < whole.end ? rest.replace(/\s+\S*$/, '') : rest)
  );
}
