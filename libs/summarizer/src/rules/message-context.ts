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
/** Steps of belief that a sentence is the user's own lasting rule. From `likely` the heavier hard rules stay hard. */
const likelihood = {
  almostSure: 0.95,
  probable: 0.9,
  likely: 0.83,
  fair: 0.75,
  even: 0.7,
  slight: 0.6,
  doubtful: 0.5,
  unlikely: 0.42,
  quoted: 0.35,
};
/** In small talk "never" and "must" are more often figures of speech, above all with an exclamation mark. */
const chattyShares = { rule: { stated: 0.94, exclaimed: 0.85 }, other: { stated: 0.85, exclaimed: 0.7 } };
/** A typed list of rules may be longer than other typed text. */
const longestList = 3 * typedLength;
/** For a rule in the first turns. */
const openingBonus = 5;
/** For a rule in a message of at most `aloneSentences` that says nothing else. */
const aloneBonus = 5;
const aloneSentences = 2;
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
    this.document = !opening && text.length > briefLength && markup.test(text.slice(0, longestList));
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
      this.sentences > aloneSentences ||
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
    const exclaims = sentence.text.endsWith('!');
    if (!this.chatty || cue === 'need' || cue === 'correction' || (cue === 'preference' && !exclaims))
      return 1;
    return chattyShares[weight >= hardRuleWeight ? 'rule' : 'other'][exclaims ? 'exclaimed' : 'stated'];
  }

  /** A factor for how likely the sentence is the user's own lasting rule, and not pasted or meant for one task. */
  private lastingShare(sentence: Sentence, { cue, personal }: Rating, listed: boolean): number {
    if (sentence.block === 'quoted') return likelihood.quoted;
    if (this.typedOpening) return 1;
    if (personal || cue === 'correction') {
      if (!this.pasted || this.isNearEdge(sentence)) return 1;
      return this.hardRules <= fewRules ? likelihood.likely : likelihood.doubtful;
    }
    const lasting = lastingCues.has(cue);
    if (this.length <= briefLength)
      return (this.task || this.rolePlay) && !lasting && cue !== 'manner' ? likelihood.fair : 1;
    if (this.rolePlay) {
      const isOwn = this.isOnOuterLine(sentence) && cue !== 'prohibition' && cue !== 'obligation';
      return isOwn ? likelihood.even : likelihood.unlikely;
    }
    if (listed && this.length <= (this.document ? typedLength : longestList) && !this.task) return 1;
    if (this.pasted) return this.lastingShareInPaste(sentence, cue);
    if (this.task) return lasting ? likelihood.probable : likelihood.doubtful;
    return cue === 'norm' && this.sentences > fewSentences ? likelihood.slight : 1;
  }

  private lastingShareInPaste(sentence: Sentence, cue: RuleCue): number {
    const lasting = lastingCues.has(cue);
    // Documents say "must" and "only" all the time.
    const common = cue === 'obligation' || cue === 'norm';
    if (this.isOnOuterLine(sentence)) {
      if (this.hardRules <= fewRules) return likelihood.almostSure;
      return lasting ? likelihood.probable : common ? likelihood.doubtful : likelihood.even;
    }
    const isFragment = /^\p{Ll}/u.test(sentence.text);
    if (this.hardRules > fewRules || this.document || isFragment) return likelihood.unlikely;
    if (lasting) return this.isNearEdge(sentence) ? likelihood.almostSure : likelihood.likely;
    if (common || this.task) return likelihood.doubtful;
    return this.isNearEdge(sentence) ? likelihood.probable : likelihood.slight;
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
