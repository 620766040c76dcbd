import type { SourcePassage } from '../ports/summarizer.js';
import { Analysis } from '../text/analysis.js';

/** What a message refers to, and what it is asked, is at the end of the message before it. */
const readLength = 600;

/** A reply up to the first length did no work. One from the second length did what the message asked for. */
const replyLength = { acknowledgement: 200, work: 600 };

/** One shared word in this many is seldom chance. */
const wordsPerEcho = 4;

/** What the messages before and after a user's message say about it. */
export class Surroundings {
  readonly turn: number;
  /** The same person wrote the message before or after it too. */
  readonly isInBurst: boolean;
  readonly leadsToToolCall: boolean;
  private readonly prompt: string;
  private readonly reply: SourcePassage | undefined;
  private promptTerms?: ReadonlySet<string>;

  constructor(passages: readonly SourcePassage[], index: number) {
    const [before, after] = [passages[index - 1], passages[index + 1]];
    const { turn, role, speaker } = passages[index]!;
    this.turn = turn;
    this.isInBurst = [before, after].some((other) => other?.role === role && other.speaker === speaker);
    this.prompt = before?.role === 'assistant' ? before.text.slice(-readLength) : '';
    this.reply = after?.role === 'assistant' ? after : undefined;
    // A reply may say a few words before its call.
    this.leadsToToolCall = (this.reply ? passages[index + 2] : after)?.role === 'tool';
  }

  get followsQuestion(): boolean {
    return /[?？]/.test(this.prompt);
  }

  /** Whether the terms take up those of the assistant's message before. */
  echoes(terms: readonly string[]): boolean {
    if (this.prompt === '') return false;
    const known = (this.promptTerms ??= new Set(new Analysis(this.prompt).terms()));
    const shared = terms.filter((term) => known.has(term)).length;
    return shared > 0 && shared * wordsPerEcho >= terms.length;
  }

  get isAcknowledged(): boolean {
    const { reply } = this;
    if (!reply || this.leadsToToolCall || reply.text.length > replyLength.acknowledgement) return false;
    return new Analysis(reply.text).hasMark('acknowledges');
  }

  get hasLongReply(): boolean {
    return (this.reply?.text.length ?? 0) >= replyLength.work;
  }
}
