import { Analysis } from '../text/analysis.js';
import { sentencesOf } from '../text/sentences.js';
import { detailsOf, scoreOf } from './details.js';

/** A message this short is an answer such as "Blue." or "On the 14th", whatever its words. */
const longestBareMessage = 24;

/** "Yes, I painted the lake last year." has enough terms to stand alone. */
const standaloneTerms = 4;

const longestContext = 160;

/** The question, and the list that it offers, are at the end of a message. */
const readLength = 2000;
const echoLength = 600;
const lastSentences = 3;

/** A question's details count for this much in the line of its answer. Those of a chosen item count in full. */
const questionShare = 0.5;

const ordinals = ['first', 'second', 'third', 'fourth', 'fifth'];

/** Whether the first sentence of a message means nothing without the message before it. */
export function needsContext(sentence: Analysis, message: string): boolean {
  if (message.length <= longestBareMessage || sentence.hasMark('pointsBack')) return true;
  return sentence.hasMark('bareReply') && sentence.terms().length < standaloneTerms;
}

/** The message that another replies to. It is read only as far as the reply needs. */
export class PrecedingMessage {
  private readonly end: string;
  private asked?: { readonly question: string | undefined };
  private terms?: ReadonlySet<string>;

  constructor(text: string) {
    this.end = text.slice(-readLength);
  }

  /** The last question, if it is among the last sentences. */
  get question(): string | undefined {
    this.asked ??= { question: lastQuestion(this.end.slice(-echoLength)) };
    return this.asked.question;
  }

  /** The share of the terms that this message has too. */
  shareOf(terms: readonly string[]): number {
    const known = (this.terms ??= new Set(new Analysis(this.end.slice(-echoLength)).terms()));
    return terms.filter((term) => known.has(term)).length / Math.max(1, terms.length);
  }

  /** What a reply answers, in words to put after it, and what they tell. Undefined where nothing was asked. */
  contextOf(reply: string): { text: string; score: number } | undefined {
    const fits = (text: string | undefined): string =>
      text && text.length <= longestContext ? text.replaceAll(/\s+/g, ' ') : '';
    const [asked, chosen] = [fits(this.question), fits(chosenItem(reply, this.end))];
    if (!asked && !chosen) return undefined;
    const parts = [asked && `asked: "${asked}"`, chosen && `chosen: "${chosen}"`].filter(Boolean);
    const score = questionShare * scoreOf(detailsOf(asked)) + scoreOf(detailsOf(chosen));
    return { text: `[${parts.join(', ')}]`, score };
  }
}

function lastQuestion(message: string): string | undefined {
  const last = [...sentencesOf(message)].filter(({ block }) => block !== 'code').slice(-lastSentences);
  // People who type no full stops type no question marks either.
  const asks = (text: string): boolean =>
    /[?？]$/.test(text) || (/\p{Ll}$/u.test(text) && new Analysis(text).isQuestion);
  return last.findLast(({ text }) => asks(text))?.text;
}

/** The numbered item of `offer` that a reply such as "option 2" picks. */
function chosenItem(reply: string, offer: string): string | undefined {
  const number =
    /(?<![\d.,$€£])\b[1-9]\b(?![.,]\d)/.exec(reply)?.[0] ??
    ordinals.findIndex((word) => reply.toLowerCase().includes(word)) + 1;
  if (number === 0) return undefined;
  const item = new RegExp(String.raw`^[#* ]{0,8}(?:\p{L}{1,12} )?${number}[.):][* ]{0,4}\s{0,8}(.+)`, 'mu');
  return item.exec(offer)?.[1]?.replaceAll('**', '').trim();
}
