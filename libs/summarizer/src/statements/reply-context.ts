import type { Analysis } from '../text/analysis.js';
import { sentencesOf } from '../text/sentences.js';

/** A message this short is an answer such as "Blue." or "On the 14th", whatever its words. */
const longestBareMessage = 24;

const longestContext = 160;

/** The question, and the list that it offers, are at the end of a message. */
const readLength = 2000;

const ordinals = ['first', 'second', 'third', 'fourth', 'fifth'];

/** Whether the first sentence of a message means nothing without the message before it. */
export function needsContext(sentence: Analysis, message: string): boolean {
  return (
    message.length <= longestBareMessage || sentence.hasMark('bareReply') || sentence.hasMark('pointsBack')
  );
}

/** The numbered item of `offer` that a reply such as "option 2" picks. */
function chosenItem(reply: string, offer: string): string | undefined {
  const number =
    /(?<![\d.,$€£])\b[1-9]\b(?![.,]\d)/.exec(reply)?.[0] ??
    ordinals.findIndex((word) => reply.toLowerCase().includes(word)) + 1;
  const item = new RegExp(String.raw`^[#* ]{0,8}(?:\p{L}{1,12} )?${number}[.):][* ]{0,4}\s{0,8}(.+)`, 'mu');
  return item.exec(offer)?.[1]?.replaceAll('**', '').trim();
}

/** What a reply answers, in words to put after it. Undefined where the message before asked nothing. */
export function replyContext(reply: string, before: string): string | undefined {
  const end = before.slice(-readLength);
  const question = [...sentencesOf(end)].slice(-3).findLast(({ text }) => /[?？]$/.test(text))?.text;
  const parts = Object.entries({ asked: question, chosen: chosenItem(reply, end) }).flatMap(([name, text]) =>
    text && text.length <= longestContext ? `${name}: "${text.replaceAll(/\s+/g, ' ')}"` : [],
  );
  return parts.length > 0 ? `[${parts.join(', ')}]` : undefined;
}
