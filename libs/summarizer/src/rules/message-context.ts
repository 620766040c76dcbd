import { hardRuleWeight, preferenceWeight } from '#conversation';
import type { RuleCue } from '../languages/language.js';
import { Analysis } from '../text/analysis.js';
import type { Sentence } from '../text/sentences.js';
import { earlyShare } from './opening.js';
import type { Surroundings } from './surroundings.js';
import type { Rating } from './weigh-sentence.js';

/** Few people type more than this into a chat. */
const typedLength = 1200;
/** A role or a task shorter than this was typed, and its rules may be meant to last. */
const briefLength = 160;
/** A long message with more rules than this is a policy, a licence or a prompt. */
const fewRules = 3;
/** Users put their own words around what they paste, within this many characters of either end. */
const edgeLength = 320;
/** Headings, links, fences, statements and copyright lines come from documents. */
const markup = /^#{1,6} |\]\(|^```|(?:\{|\);)$|^Copyright /m;
/** Rules with these cues still hold after the task that they came with. */
const lastingCues: ReadonlySet<RuleCue> = new Set(['standing', 'approval', 'deadline']);
/** An allergy, a standing order and a preference outlast the errand that they came up in. Its price and date seldom do. */
const errandShares: Partial<Record<RuleCue, number>> = {
  priceLimit: 0.74,
  deadline: 0.74,
  approval: 0.86,
  prohibition: 0.86,
  limit: 0.8,
  manner: 0.86,
  obligation: 0.8,
  norm: 0.8,
};
const openingBonus = 5;
const aloneBonus = 5;
/** What a plain statement weighs at least, where a message says nothing else. */
const aloneWeight = 54;
/** A message with more sentences explains something, and a restricting word in it is seldom a rule. */
const fewSentences = 4;

/** Adjusts the weight of a sentence by the message around it. Call `observe` for every sentence, then `weigh`. */
export class MessageContext {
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

  /** `opening` is the conversation's first message, where users state their rules. */
  constructor(
    text: string,
    opening: boolean,
    readonly around: Surroundings,
  ) {
    this.length = text.length;
    this.typedOpening = opening && text.length <= typedLength;
    this.document = !opening && text.length > briefLength && markup.test(text.slice(0, typedLength * 3));
    this.pasted = text.length > typedLength || this.document;
  }

  observe(sentence: Sentence, analysis: Analysis, rating: Rating | undefined): void {
    this.sentences++;
    this.firstLine ??= sentence.line;
    this.lastLine = sentence.line;
    if (rating && rating.weight >= hardRuleWeight) this.hardRules++;
    if (this.length <= typedLength) this.chatty ||= analysis.hasMark('smallTalk');
    if (this.sentences <= fewSentences) {
      this.rolePlay ||= analysis.hasMark('rolePlay');
      this.task ||= analysis.hasMark('task');
    }
  }

  weigh(sentence: Sentence, rating: Rating, listed: boolean): number {
    const share = this.tone(sentence, rating) * this.lastingShare(sentence, rating, listed);
    const weight = rating.weight * share * this.errandShare(sentence, rating);
    const isEarlyRule = !this.pasted && !this.rolePlay && weight > aloneWeight;
    const opening = this.typedOpening || isEarlyRule ? openingBonus * earlyShare(this.around.turn) : 0;
    // A message that says nothing else was sent in order to say this, however mildly it is worded.
    if (
      this.sentences > 2 ||
      this.around.isInBurst ||
      this.chatty ||
      this.rolePlay ||
      this.task ||
      sentence.block === 'quoted'
    )
      return weight + opening;
    return Math.max(weight + aloneBonus, rating.plain ? aloneWeight : 0) + opening;
  }

  /** A factor for a rule that belongs to one errand: it answers the assistant, or is one detail of a request. */
  private errandShare(sentence: Sentence, { cue, weight }: Rating): number {
    const share = errandShares[cue];
    if (share === undefined || this.typedOpening || weight < preferenceWeight) return 1;
    const isDetail = this.sentences > 1 && this.around.hasLongReply;
    return isDetail || this.around.echoes(new Analysis(sentence.text).terms()) ? share : 1;
  }

  private tone(sentence: Sentence, { cue, weight }: Rating): number {
    if (!this.chatty || cue === 'need' || cue === 'correction') return 1;
    const exclaims = sentence.text.endsWith('!');
    if (cue === 'preference' && !exclaims) return 1;
    if (weight >= hardRuleWeight) return exclaims ? 0.85 : 0.94;
    return exclaims ? 0.7 : 0.85;
  }

  /** A factor for how likely the sentence is the user's own lasting rule, and not pasted or meant for one task. */
  private lastingShare(sentence: Sentence, { cue, personal }: Rating, listed: boolean): number {
    if (sentence.block === 'quoted') return 0.35;
    if (this.typedOpening) return 1;
    if (personal || cue === 'correction') {
      if (!this.pasted || this.isNearEdge(sentence)) return 1;
      return this.hardRules <= fewRules ? 0.85 : 0.5;
    }
    const lasting = lastingCues.has(cue);
    if (this.length <= briefLength)
      return (this.task || this.rolePlay) && !lasting && cue !== 'manner' ? 0.75 : 1;
    if (this.rolePlay)
      return this.isOnOuterLine(sentence) && cue !== 'prohibition' && cue !== 'obligation' ? 0.7 : 0.44;
    if (listed && this.length <= typedLength * (this.document ? 1 : 3) && !this.task) return 1;
    if (this.pasted) return this.lastingShareInPaste(sentence, cue);
    if (this.task) return lasting ? 0.9 : 0.52;
    return cue === 'norm' && this.sentences > fewSentences ? 0.6 : 1;
  }

  private lastingShareInPaste(sentence: Sentence, cue: RuleCue): number {
    const lasting = lastingCues.has(cue);
    // Documents say "must" and "only" all the time.
    const common = cue === 'obligation' || cue === 'norm';
    if (this.isOnOuterLine(sentence)) {
      if (this.hardRules <= fewRules) return 0.95;
      return lasting ? 0.9 : common ? 0.5 : 0.7;
    }
    if (this.hardRules > fewRules || this.document || /^\p{Ll}/u.test(sentence.text)) return 0.4;
    if (lasting) return this.isNearEdge(sentence) ? 0.95 : 0.8;
    if (common || this.task) return 0.5;
    return this.isNearEdge(sentence) ? 0.9 : 0.62;
  }

  private isNearEdge({ start, end }: Sentence): boolean {
    return start < edgeLength || this.length - end < edgeLength;
  }

  /** On the first or last line of several. */
  private isOnOuterLine(sentence: Sentence): boolean {
    return (
      sentence.block === 'prose' &&
      this.firstLine !== this.lastLine &&
      (sentence.line === this.lastLine || sentence.line === this.firstLine) &&
      this.isNearEdge(sentence)
    );
  }
}
