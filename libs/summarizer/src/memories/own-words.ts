import { Analysis } from '../text/analysis.js';
import { type Sentence, sentencesOf } from '../text/sentences.js';

// A message holds more than its writer's own words: what they paste, quote, make up, or send back from a prompt.

/** A longer message is a paste, and only a paragraph at either end of it may be the user's. */
const longestTyped = 3000;
const longestOwnParagraph = 700;
/** No cue is matched against more than this. */
const longestOpening = 480;

/** The headings under which the renderers of `libs/context` put text into a prompt. */
const promptHeading =
  /^[ \t]{0,8}\[(?:(?:Memory|History|Left out): |Recalled from |Later corrections\]|Pinned\]|Document[ \]])/m;
/** A pin and a document may hold blank lines, so nothing shows where they end. */
const openEndedHeading = /^[ \t]{0,8}\[(?:Pinned\]|Document[ \]])/m;
const paragraphBreak = /\n[ \t\r]{0,8}\n/g;
const sentenceBreak = /[.!?]\s+(?=\S)|[。！？](?=\S)/g;
const closingFence = /\n(?:```|~~~)\s*$/;
const quotation =
  /"""[^]{1,3000}?"""|(?<![\p{L}\d])"[^"]{1,3000}"|[“„][^“”„]{1,3000}[”“]|«[^«»]{1,3000}»|「[^「」]{1,3000}」|`[^`\n]{1,400}`|(?<![\p{L}\d])['‘](?=\p{L})(?:[^'‘’\n]|(?<=\p{L})['’](?=\p{L})){1,400}['’](?!\p{L})|<(\w{1,24})>[^]{1,3000}?<\/\1>/gu;
/** The head of an e-mail, a heading, a rule, or a time stamp of a transcript. */
const documentLine =
  /^(?:(?:from|to|subject|cc|sent|title|abstract|betreff|asunto|objet|assunto|件名): ?\S|#{1,6} |[-=_*]{3,}|\[?\d{1,2}:\d\d(?::\d\d)?\]? |on .{6,80} wrote:)/i;
const speakerLabel = /^[\p{L}][\p{L}\d .]{0,20}: \S/gmu;
const greetingLine = /^(?:hi|hello|hey) [\p{L} .]{2,24},[ \t]*\r?\n/iu;
const signOff =
  /\n(?:(?:best|kind|warm) (?:regards|wishes)|regards|sincerely|best|cheers|yours \w+),[ \t]*\r?\n/i;

interface Stretch {
  readonly start: number;
  readonly end: number;
}

/** The sentences in which the writer speaks for themselves. Their `text` has each quotation masked, at its length. */
export function* ownSentencesOf(text: string): Generator<Sentence> {
  let isPasting = false;
  for (const { start, end } of readableStretches(text)) {
    const masked = withMaskedQuotations(text.slice(start, end));
    if (closingFence.test(text.slice(Math.max(0, start - 16), start))) isPasting = false;
    const isDialogue = hasSeveralSpeakers(masked);
    const isSigned = signOff.test(masked);
    let previous: Sentence | undefined;
    for (const sentence of sentencesOf(masked)) {
      if (sentence.text === '') continue;
      const line = masked.slice(sentence.line, sentence.line + longestOpening);
      const isSetOff = sentence.block === 'code' || sentence.block === 'quoted';
      if (isSetOff || isMasked(sentence.text)) {
        // A paste in a fence or in quotation marks has an end.
        if (isMasked(sentence.text) || /^(?:```|~~~|>)/.test(line)) isPasting &&= !handsOver(previous);
        continue;
      }
      const analysis = new Analysis(sentence.text.slice(0, longestOpening));
      if (startsFiction(analysis)) return;
      if (sentence.start === sentence.line && resumesChat(sentence.text) && !isSigned) isPasting = false;
      isPasting ||=
        documentLine.test(line) ||
        analysis.shows('salutation') ||
        (isSigned && greetingLine.test(line)) ||
        (isDialogue && line.search(speakerLabel) === 0);
      const startsPaste = analysis.shows('handsOver') && !endsInQuotation(sentence.text);
      if (!isPasting && !startsPaste)
        yield { ...sentence, start: start + sentence.start, end: start + sentence.end };
      isPasting ||= startsPaste;
      previous = sentence;
    }
  }
}

/** "I prefer role-playing games" starts none. */
function startsFiction(sentence: Analysis): boolean {
  if (!sentence.hasMark('rolePlay')) return sentence.shows('fiction');
  return !sentence.hasCue('preference') && !sentence.states('fondness') && !sentence.states('routine');
}

function handsOver(sentence: Sentence | undefined): boolean {
  return sentence !== undefined && new Analysis(sentence.text.slice(0, longestOpening)).shows('handsOver');
}

/** "By the way, …" at the start of a line ends a paste. */
function resumesChat(sentence: string): boolean {
  const opening = /^[^,:，、]{2,24}[,:，、]/.exec(sentence)?.[0];
  return opening !== undefined && new Analysis(opening).shows('resumes');
}

/** A transcript names a speaker more than once. A form ("Name: …", "Diet: …") does not. */
function hasSeveralSpeakers(text: string): boolean {
  const labels = (text.match(speakerLabel) ?? []).map((label) => label.slice(0, label.indexOf(':')));
  return (
    new Set(labels).size < labels.length ||
    labels.some((label) => /^(?:assistant|agent|ai|bot)$/i.test(label))
  );
}

function readableStretches(text: string): Stretch[] {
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

const mask = '░';

/** A quoted word or name stays, as in `call me "Sam"`. */
function withMaskedQuotations(text: string): string {
  return text.replace(quotation, (quoted) =>
    /\s|[\u3040-\u9fff]{5}/.test(quoted) ? mask.repeat(quoted.length) : quoted,
  );
}

function isMasked(sentence: string): boolean {
  return sentence.startsWith(mask) && !/\p{L}/u.test(sentence);
}

function endsInQuotation(sentence: string): boolean {
  return sentence.slice(-3).includes(mask);
}

/** A title in quotation marks is as telling as a name. */
export function hasQuotation(text: string): boolean {
  return text.includes(mask);
}
