import { redactionMark } from '#contracts';
import { readableMessages, toRuns, type MessageEntry, type Turn } from '#conversation';
import { measureItem, measureMessages } from '#messages';
import type { KnownSizes } from '../caches/known-sizes.js';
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
  readonly known: KnownSizes;

  constructor(
    readonly plan: PromptPlan,
    readonly contents: PromptContents,
  ) {
    this.known = plan.caches.sizesFor(plan.target.counter);
  }

  messagesOf(entries: readonly MessageEntry[]): MessageContent[] {
    return entries
      .map(({ revision }) => contentOf(this.contents, 'message', revision))
      .filter((content) => content !== undefined);
  }

  note(text: string): number {
    return measureItem(note(text), this.plan.target);
  }

  /** The messages of one turn, or of some of its exchanges. */
  messages(messages: readonly MessageContent[], stub?: Treatment['stub']): number {
    const treatment = { tag: this.plan.tag, dropReasoning: this.dropsReasoning(messages[0]?.turn), stub };
    return measureMessages(
      messages.map((content) => turnMessage(content, treatment)),
      this.plan.target,
    );
  }

  whole(turn: Turn): SentTurn {
    const entries = readableMessages(turn);
    const sizes = turn.turn === this.plan.latest?.turn.turn ? undefined : this.known.earlierTurns;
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
    return this.plan.target.counter.bindsThinking && turn !== this.plan.latest?.turn.turn;
  }
}
