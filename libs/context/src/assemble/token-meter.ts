import { redactionMark } from '#contracts';
import { readableMessages, toRuns, type MessageEntry, type Turn } from '#conversation';
import { measureItem, measureMessages, type Target } from '#messages';
import { KnownSizes } from '../plan/known-sizes.js';
import type { PromptPlan } from '../plan/plan-prompt.js';
import { contentOf, type MessageContent, type PromptContents } from '../request.js';
import { note, turnMessage, type Treatment } from '../render/v1/render.js';
import type { StubRule } from '../selection/selection.js';

/** A turn as it goes into a prompt. */
export interface SentTurn {
  readonly turn: number;
  readonly entries: readonly MessageEntry[];
  readonly tokens: number;
  readonly stubs?: readonly StubRule[];
  readonly droppedMessages?: number;
}

/** Measures content exactly as it will be rendered. */
export class Scale {
  readonly target: Target;
  readonly known: KnownSizes;
  readonly tag: string;
  readonly amendedRevision: number;
  private readonly latestTurn: number | undefined;

  constructor(
    plan: PromptPlan,
    readonly contents: PromptContents,
  ) {
    this.target = plan.target;
    this.known = KnownSizes.of(plan.target.counter);
    this.tag = plan.tag;
    this.amendedRevision = plan.amendedRevision;
    this.latestTurn = plan.latest?.turn.turn;
  }

  messagesOf(entries: readonly MessageEntry[]): MessageContent[] {
    return entries
      .map(({ revision }) => contentOf(this.contents, 'message', revision))
      .filter((content) => content !== undefined);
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
    const entries = readableMessages(turn);
    const sizes = turn.turn === this.latestTurn ? undefined : this.known.earlierTurns;
    let tokens = sizes?.get(turn);
    if (tokens === undefined) {
      const messages = this.messagesOf(entries);
      tokens = this.messages(messages);
      if (messages.length < entries.length) tokens += this.note(redactionMark);
      else sizes?.set(turn, tokens);
    }
    return { turn: turn.turn, entries, tokens };
  }

  withStubbedResults(turn: Turn, maxTokens: number): SentTurn {
    const whole = this.whole(turn);
    const messages = this.messagesOf(whole.entries);
    if (messages.every(({ message }) => message.isWords)) return whole;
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
