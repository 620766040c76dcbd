import type { RuleCue } from '../languages/language.js';
import type { Reading } from '../text/reading.js';
import type { Sentence } from '../text/sentences.js';
import { hardRuleWeight, type Verdict } from './weigh-sentence.js';

/** Few people type more than this into a chat. */
const typedLength = 1200;
/** A role or a task shorter than this was typed, and its rules may be meant to last. */
const briefLength = 160;
/** A long message with more rules than this is a policy, a licence or a prompt. */
const fewRules = 3;
/** The user's own words frame what they paste, within this many characters of either end. */
const frameLength = 320;
/** Headings, links, fences, statements and copyright lines come from documents. */
const markup = /^#{1,6} |\]\(|^```|(?:\{|\);)$|^Copyright /m;
/** These outlast the task that they come with. */
const lastingCues: ReadonlySet<RuleCue> = new Set(['standing', 'approval', 'deadline']);
const openingBonus = 5;
const aloneBonus = 5;
/** What a plain statement weighs at least, where a message says nothing else. */
const aloneWeight = { norm: 74, other: 54 };
/** A message with more sentences explains something, and a restricting word in it is seldom a rule. */
const fewSentences = 4;

/** What a whole message says about the sentences in it. Shown every sentence, and then asked about each. */
export class MessageSetting {
  /** The conversation's first message, and short enough to be the user's own words. */
  readonly typedOpening: boolean;
  private readonly length: number;
  private readonly document: boolean;
  private readonly pasted: boolean;
  private sentences = 0;
  private hardRules = 0;
  private chatty = false;
  private rolePlay = false;
  private task = false;
  private firstLine: number | undefined;
  private lastLine = 0;

  /** `opening` is the conversation's first message, where users set their terms. */
  constructor(text: string, opening: boolean) {
    this.length = text.length;
    this.typedOpening = opening && text.length <= typedLength;
    this.document = !opening && text.length > briefLength && markup.test(text.slice(0, typedLength * 3));
    this.pasted = text.length > typedLength || this.document;
  }

  observe(sentence: Sentence, reading: Reading, verdict: Verdict | undefined): void {
    this.sentences++;
    this.firstLine ??= sentence.line;
    this.lastLine = sentence.line;
    if (verdict && verdict.weight >= hardRuleWeight) this.hardRules++;
    if (this.length <= typedLength) this.chatty ||= reading.shows('smallTalk');
    if (this.sentences <= fewSentences) {
      this.rolePlay ||= reading.shows('rolePlay');
      this.task ||= reading.shows('task');
    }
  }

  weigh(sentence: Sentence, verdict: Verdict, listed: boolean): number {
    const weight = verdict.weight * this.tone(sentence, verdict) * this.ownership(sentence, verdict, listed);
    const opening = this.typedOpening ? openingBonus : 0;
    // A message that says nothing else was sent in order to say this, however mildly it is worded.
    if (this.sentences > 2 || this.chatty || this.rolePlay || this.task || sentence.setting === 'quoted')
      return weight + opening;
    const floor = verdict.cue === 'norm' ? aloneWeight.norm : aloneWeight.other;
    return Math.max(weight + aloneBonus, verdict.plain ? floor : 0) + opening;
  }

  private tone(sentence: Sentence, { cue, weight }: Verdict): number {
    if (!this.chatty || cue === 'need' || cue === 'correction') return 1;
    const exclaims = sentence.text.endsWith('!');
    if (weight >= hardRuleWeight) return exclaims ? 0.85 : 0.94;
    return exclaims ? 0.7 : 0.85;
  }

  /** How likely the sentence is the user's own standing word, and not pasted or meant for one task. */
  private ownership(sentence: Sentence, { cue, personal }: Verdict, listed: boolean): number {
    if (sentence.setting === 'quoted') return 0.35;
    if (this.typedOpening) return 1;
    if (personal || cue === 'correction') {
      if (!this.pasted || this.inFrame(sentence)) return 1;
      return this.hardRules <= fewRules ? 0.85 : 0.5;
    }
    const lasting = lastingCues.has(cue);
    if (this.length <= briefLength)
      return (this.task || this.rolePlay) && !lasting && cue !== 'manner' ? 0.75 : 1;
    if (this.rolePlay)
      return this.standsApart(sentence) && cue !== 'prohibition' && cue !== 'obligation' ? 0.7 : 0.44;
    if (listed && this.length <= typedLength * (this.document ? 1 : 3) && !this.task) return 1;
    if (this.pasted) return this.ownershipInPaste(sentence, cue);
    if (this.task) return lasting ? 0.9 : 0.52;
    return cue === 'norm' && this.sentences > fewSentences ? 0.6 : 1;
  }

  private ownershipInPaste(sentence: Sentence, cue: RuleCue): number {
    const lasting = lastingCues.has(cue);
    // Documents say "must" and "only" all the time.
    const common = cue === 'obligation' || cue === 'norm';
    if (this.standsApart(sentence)) {
      if (this.hardRules <= fewRules) return 0.95;
      return lasting ? 0.9 : common ? 0.5 : 0.7;
    }
    if (this.hardRules > fewRules) return 0.4;
    if (lasting) return this.inFrame(sentence) ? 0.95 : 0.8;
    if (common || this.task) return 0.5;
    return this.inFrame(sentence) ? 0.9 : 0.62;
  }

  private inFrame({ start, end }: Sentence): boolean {
    return start < frameLength || this.length - end < frameLength;
  }

  /** On the first or last line of several. */
  private standsApart(sentence: Sentence): boolean {
    return (
      sentence.setting === 'prose' &&
      this.firstLine !== this.lastLine &&
      (sentence.line === this.lastLine || sentence.line === this.firstLine) &&
      this.inFrame(sentence)
    );
  }
}
