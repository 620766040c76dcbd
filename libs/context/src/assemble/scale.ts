import { redactionMark } from '#contracts';
import { readableMessages, toRuns, type MessageEntry, type Turn } from '#conversation';
import { measureItem, measureMessages, type Target, type TokenCounter } from '#messages';
import type { PromptPlan } from '../plan/plan-prompt.js';
import { contentOf, type MessageContent, type PromptContents } from '../request.js';
import { note, turnMessage, type Treatment } from '../selection/render-selection.js';
import type { StubRule } from '../selection/selection.js';

/** A turn as it goes into a prompt. */
export interface SentTurn {
  readonly turn: number;
  readonly entries: readonly MessageEntry[];
  readonly tokens: number;
  readonly stubs?: readonly StubRule[];
  readonly droppedMessages?: number;
}

/** Holds no text, so that it keeps none alive past its cache or its erasure. */
const wholeTurns = new WeakMap<Turn, { counter: TokenCounter; dropReasoning: boolean; sent: SentTurn }>();

/** Measures content exactly as it will be rendered. */
export class Scale {
  readonly target: Target;
  readonly tag: string;
  readonly amendedRevision: number;
  private readonly latestTurn: number | undefined;

  constructor(
    plan: PromptPlan,
    readonly contents: PromptContents,
  ) {
    this.target = plan.target;
    this.tag = plan.tag;
    this.amendedRevision = plan.amendedRevision;
    this.latestTurn = plan.latest?.turn.turn;
  }

  messagesOf(entries: readonly MessageEntry[]): MessageContent[] {
    return entries.flatMap(({ revision }) => contentOf(this.contents, 'message', revision) ?? []);
  }

  note(text: string): number {
    return measureItem(note(text), this.target);
  }

  /** The messages of one turn, or of some of its exchanges. */
  messages(messages: readonly MessageContent[], stub?: Treatment['stub']): number {
    const treatment = { tag: this.tag, dropReasoning: this.dropsReasoning(messages[0]?.turn), stub };
    return measureMessages(
      messages.map((content) => turnMessage(content, treatment)),
      this.target,
    );
  }

  whole(turn: Turn): SentTurn {
    const { counter } = this.target;
    const dropReasoning = this.dropsReasoning(turn.turn);
    const known = wholeTurns.get(turn);
    if (known?.counter === counter && known.dropReasoning === dropReasoning) return known.sent;
    const entries = readableMessages(turn);
    const messages = this.messagesOf(entries);
    const hasGap = messages.length < entries.length;
    const tokens = this.messages(messages) + (hasGap ? this.note(redactionMark) : 0);
    const sent = { turn: turn.turn, entries, tokens };
    if (!hasGap) wholeTurns.set(turn, { counter, dropReasoning, sent });
    return sent;
  }

  withStubbedResults(turn: Turn, maxTokens: number): SentTurn {
    const whole = this.whole(turn);
    const messages = this.messagesOf(whole.entries);
    const savedTokens = this.messages(messages) - this.messages(messages, ['results', maxTokens]);
    if (savedTokens <= 0) return whole;
    const revisions = toRuns(whole.entries.map(({ revision }) => revision));
    return { ...whole, tokens: whole.tokens - savedTokens, stubs: [['results', maxTokens, revisions]] };
  }

  /** Nothing tells whether an earlier turn's thinking was made under this prefix. */
  private dropsReasoning(turn: number | undefined): boolean {
    return this.target.counter.bindsThinking && turn !== this.latestTurn;
  }
}
