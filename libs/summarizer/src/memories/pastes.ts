import { Analysis } from '../text/analysis.js';
import type { Sentence } from '../text/sentences.js';
import { endsInQuotation } from './quotations.js';

/** The head of an e-mail, a heading, a rule, or a time stamp of a transcript. */
const documentLine =
  /^(?:(?:from|to|subject|cc|sent|title|abstract|betreff|asunto|objet|assunto|件名): ?\S|#{1,6} |[-=_*]{3,}|\[?\d{1,2}:\d\d(?::\d\d)?\]? |on .{6,80} wrote:)/i;
/** How an app's template or an agent's loop labels retrieved text. A user writes "Context: I am …" on one line. */
const retrievedLine =
  /^(?:(?:context|documents?|sources?|search results?)[^\n:]{0,24}:[ \t]*\r?\n|(?:observation|tool (?:result|output|response)):)/i;
const speakerLabel = /^[\p{L}][\p{L}\d .]{0,20}: \S/gmu;
const greetingLine = /^(?:hi|hello|hey) [\p{L} .]{2,24},[ \t]*\r?\n/iu;
const signOff =
  /\n(?:(?:best|kind|warm) (?:regards|wishes)|regards|sincerely|best|cheers|yours \w+),[ \t]*\r?\n/i;

/** Follows the sentences of a message in order, and knows whether they are inside pasted text. */
export class PasteTracker {
  private isPasting = false;
  /** The last sentence announced a text: "Proofread my essay." */
  private isAnnounced = false;
  /** The line of an announcement whose text starts on a later line. */
  private ownLine: number | undefined;
  private isDialogue = false;
  private isSigned = false;

  /** Starts on the next stretch of the message. */
  enter(stretch: string, followsFence: boolean): void {
    this.isDialogue = hasSeveralSpeakers(stretch);
    this.isSigned = signOff.test(stretch);
    this.ownLine = undefined;
    if (followsFence) this.isPasting = false;
  }

  /** An announced text in a fence or in quotation marks ends with them. */
  passEnclosedText(): void {
    if (this.isAnnounced) this.isPasting = false;
  }

  /** All of the sentence, none of it, or what comes before the text that it hands over. */
  ownPartOf(sentence: Sentence, analysis: Analysis, line: string): string {
    if (sentence.start === sentence.line) {
      if (!this.isSigned && resumesChat(sentence.text)) this.isPasting = false;
      this.isPasting ||= this.startsDocument(line, analysis);
    }
    const isOwn = !this.isPasting || sentence.line === this.ownLine;
    this.isAnnounced = isOwn && analysis.shows('handsOver') && !endsInQuotation(sentence.text);
    if (!this.isAnnounced) return isOwn ? sentence.text : '';
    const colon = sentence.text.search(/[:：]/);
    this.isPasting = true;
    this.ownLine = colon < 0 && !analysis.shows('pointsAtText') ? sentence.line : undefined;
    return analysis.shows('premise') ? sentence.text.slice(0, colon < 0 ? undefined : colon) : '';
  }

  private startsDocument(line: string, opening: Analysis): boolean {
    return (
      documentLine.test(line) ||
      retrievedLine.test(line) ||
      opening.shows('salutation') ||
      (this.isSigned && greetingLine.test(line)) ||
      (this.isDialogue && line.search(speakerLabel) === 0)
    );
  }
}

/** "By the way, …" at the start of a line ends a paste. */
function resumesChat(sentence: string): boolean {
  const opening = /^[^,:，、]{2,24}[,:，、]/.exec(sentence)?.[0];
  return opening !== undefined && new Analysis(opening).shows('resumes');
}

/** A transcript names a speaker more than once. A form ("Name: …", "Diet: …") does not. */
function hasSeveralSpeakers(text: string): boolean {
  const labels = (text.match(speakerLabel) ?? []).map((label) => label.slice(0, label.indexOf(':')));
  const namesModel = labels.some((label) => /^(?:assistant|agent|ai|bot)$/i.test(label));
  return namesModel || new Set(labels).size < labels.length;
}
