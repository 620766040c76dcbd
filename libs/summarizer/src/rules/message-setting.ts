import type { Reading } from '../text/reading.js';
import type { Sentence } from '../text/sentences.js';
import { hardRuleWeight, type Verdict } from './weigh-sentence.js';

/** Few people type more than this into a chat. */
const typedLength = 1200;
/** A role or a task in a message shorter than this is the user's own opening, and its rules are theirs. */
const briefLength = 160;
/** A long message with more rules than this is a policy, a licence or a prompt. */
const fewRules = 3;
/** The user's own words frame what they paste, within this many characters of either end. */
const frameLength = 320;

/** What a whole message says about the sentences in it. Shown every sentence, and then asked about each. */
export class MessageSetting {
  private sentences = 0;
  private hardRules = 0;
  private chatty = false;
  private rolePlay = false;
  private task = false;
  private firstLine: number | undefined;
  private lastLine = 0;

  constructor(private readonly length: number) {}

  observe(sentence: Sentence, reading: Reading, verdict: Verdict | undefined): void {
    this.sentences++;
    this.firstLine ??= sentence.line;
    this.lastLine = sentence.line;
    if (verdict && verdict.weight >= hardRuleWeight) this.hardRules++;
    if (this.length <= typedLength) this.chatty ||= reading.shows('smallTalk');
    if (this.length > briefLength && this.sentences <= 4) {
      this.rolePlay ||= reading.shows('rolePlay');
      this.task ||= reading.shows('task');
    }
  }

  weigh(sentence: Sentence, verdict: Verdict, listed: boolean): number {
    const weight = verdict.weight * this.tone(sentence, verdict) * this.ownership(sentence, verdict, listed);
    // A message that says nothing else was sent in order to say this.
    return this.sentences <= 2 && !this.chatty ? weight + 5 : weight;
  }

  private tone(sentence: Sentence, { cue, weight }: Verdict): number {
    if (!this.chatty || cue === 'need' || cue === 'correction') return 1;
    const exclaims = sentence.text.endsWith('!');
    if (weight >= hardRuleWeight) return exclaims ? 0.8 : 0.92;
    return exclaims ? 0.7 : 0.85;
  }

  /** How likely the sentence is the user's own standing word, and not pasted or meant for one task. */
  private ownership(sentence: Sentence, { cue, personal }: Verdict, listed: boolean): number {
    if (sentence.setting === 'quoted') return 0.35;
    const inFrame = sentence.start < frameLength || this.length - sentence.end < frameLength;
    const long = this.length > typedLength;
    const standsApart =
      sentence.setting === 'prose' &&
      this.firstLine !== this.lastLine &&
      (sentence.line === this.lastLine || sentence.line === this.firstLine) &&
      inFrame;
    if (personal || cue === 'correction')
      return !long || inFrame ? 1 : this.hardRules <= fewRules ? 0.85 : 0.5;
    if (this.rolePlay) return standsApart && cue !== 'prohibition' && cue !== 'obligation' ? 0.7 : 0.48;
    if (listed && this.length <= typedLength * 3 && !this.task) return 1;
    const lasting = cue === 'standing' || cue === 'approval' || cue === 'deadline';
    if (!long) return !this.task ? 1 : lasting ? 0.9 : 0.58;
    if (this.hardRules > fewRules) return standsApart ? (lasting ? 0.9 : 0.66) : 0.42;
    if (inFrame) return this.task && !lasting && !standsApart ? 0.58 : 0.95;
    return lasting ? 0.8 : 0.55;
  }
}
