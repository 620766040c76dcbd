import { anyRedactionMark } from '#contracts';
import { pairAlike } from '../formats/codecs.js';
import type { Message } from '../message.js';

/** Longer texts are told apart by their token counts, and scanning them would hold up an append. */
const longestMeasured = 64 * 1024;

/** The characters of its spoken text, white space aside. Every copy of a message has as many, in any format. */
export function spokenChars({ spokenText: text }: Message): number | undefined {
  return text.length > longestMeasured ? undefined : text.replaceAll(/\s/g, '').length;
}

/** The pieces of a text that the marks of redactions stand between. */
export function aroundMarks(text: string): string[] {
  return text.split(anyRedactionMark);
}

export function markCount(message: Message): number {
  return aroundMarks(message.unspacedText).length - 1;
}

/** Whether the redaction has left any words by which to recognise the message. */
export function hasWordsLeft(masked: Message): boolean {
  return aroundMarks(masked.unspacedText).some((piece) => /[\p{L}\p{N}]/u.test(piece));
}

/** Whether masking some text of `sent` could have given `masked`. A client may have pruned its calls since. */
export function fitsMask(masked: Message, sent: Message): boolean {
  return masked.role === sent.role && fitsCalls(masked, sent) && fits(masked.unspacedText, sent.unspacedText);
}

function fitsCalls(masked: Message, sent: Message): boolean {
  if (!pairAlike(masked.format, sent.format))
    return sent.calls.length <= masked.calls.length && sent.results.length === masked.results.length;
  return (
    sent.calls.every((id) => masked.calls.some((maskedId) => fits(maskedId, id))) &&
    fits(masked.results.join(), sent.results.join())
  );
}

/**
 * The same for the arguments and results of tools, which a client may also have cut short. Only letters and digits
 * count, since SDKs respell JSON.
 */
export function fitsMaskedData(masked: Message, sent: Message): boolean {
  const dataOf = ({ passages }: Message): string =>
    passages.map(({ role, text }) => (role === 'tool' ? text : '')).join('');
  const bare = (text: string): string => text.replaceAll(/[^\p{L}\p{N}]/gu, '');
  const [pieces, data] = [aroundMarks(dataOf(masked)).map(bare), bare(dataOf(sent))];
  return fitsAround(pieces, data) || (pieces.length > 1 && pieces[0] !== '' && data.startsWith(pieces[0]!));
}

/** Whether `sent` has each attachment that masking left as it was. */
export function hasSameAttachments(masked: Message, sent: Message): boolean {
  const locationsOf = ({ entries }: Message): (string | undefined)[] =>
    entries.flatMap(({ parts }) =>
      parts.flatMap((part) => (part.kind === 'attachment' ? [part.base64 ?? part.url ?? part.file?.id] : [])),
    );
  const locations = new Set(locationsOf(sent));
  return locationsOf(masked).every((location) => locations.has(location));
}

function fits(masked: string, text: string): boolean {
  return masked === text || fitsAround(aroundMarks(masked), text);
}

function fitsAround([first = '', ...rest]: readonly string[], text: string): boolean {
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let end = first.length;
  for (const piece of rest) {
    const start = text.indexOf(piece, end);
    if (start < 0) return false;
    end = start + piece.length;
  }
  return text.length - last.length >= end && text.endsWith(last);
}

/** Whether `sent` could be the beginning of the masked message, as far as the text before the first mark tells. */
export function beginsLikeMasked(masked: Message, sent: Message): boolean {
  const [opening = ''] = aroundMarks(masked.unspacedText);
  return sent.unspacedText.startsWith(opening) || opening.startsWith(sent.unspacedText);
}
