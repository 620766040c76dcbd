import { redactionMark } from '#contracts';
import { readableMessages, toRuns, type MessageEntry, type Turn } from '#conversation';
import { carrySetup, measureItem, measureMessages } from '#messages';
import type { KnownSizes, SummaryBlock } from '../caches/known-sizes.js';
import type { PromptPlan } from '../plan/plan-prompt.js';
import { type BorrowedContents, contentOf, type MessageContent, type PromptContents } from '../request.js';
import { note, turnMessage } from '../render/shared/items.js';
import { stubVersion } from '../render/v4/render.js';
import type { LeftOut, StubRule, StubSize } from '../selection/selection.js';

/** A turn as it goes into a prompt. */
export interface SentTurn {
  readonly turn: number;
  readonly entries: readonly MessageEntry[];
  readonly tokens: number;
  readonly stubs?: readonly StubRule[];
  readonly droppedMessages?: number;
  /** What the prompt says of the dropped messages, and the summaries of the turn's parts. Both are in `tokens`. */
  readonly leftOut?: LeftOut;
  readonly workLog?: SummaryBlock;
}

/** Measures content exactly as it will be rendered. */
export class TokenMeter {
  readonly known: KnownSizes;

  constructor(
    readonly plan: PromptPlan,
    readonly contents: PromptContents,
    readonly borrowedContents: BorrowedContents,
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
  messages(messages: readonly MessageContent[], stub?: StubSize): number {
    const { tag, target, latest } = this.plan;
    // An earlier turn's thinking may have been made under another prefix, which such a model would refuse.
    const dropReasoning = target.counter.bindsThinking && messages[0]?.turn !== latest?.turn.turn;
    const sent = messages.map((content) => turnMessage(content, { tag, dropReasoning, stub, stubVersion }));
    return measureMessages(sent, target);
  }

  /** What it takes to repeat every change of tools and effort, which is the most that a cut can make necessary. */
  carriedSetup(): number {
    const { setupChanges, target } = this.plan;
    const changes = this.messagesOf(setupChanges.entries).map(({ message, entry }) => ({
      message,
      messageId: entry.messageId,
    }));
    return measureMessages(carrySetup(changes, target), target);
  }

  whole(turn: Turn): SentTurn {
    const entries = readableMessages(turn);
    // The latest turn is not cached, because it alone keeps its reasoning.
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
    const stub = { scope: 'results', maxTokens } as const;
    const savedTokens = this.messages(messages) - this.messages(messages, stub);
    if (savedTokens <= 0) return whole;
    const revisions = toRuns(whole.entries.map(({ revision }) => revision));
    return { ...whole, tokens: whole.tokens - savedTokens, stubs: [{ ...stub, revisions }] };
  }
}
