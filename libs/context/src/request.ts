import type { Format, Strategy } from '#contracts';
import type { ConversationState, MessageEntry, SummaryContent } from '#conversation';
import type { Message, Tokenizer } from '#messages';

export type PromptSource = Pick<ConversationState, 'head' | 'transcript' | 'summaries'>;

export interface PromptOptions {
  readonly budget: number;
  readonly strategy: Strategy;
  readonly keepTurns: number;
  readonly format: Format;
  readonly model?: string;
  readonly tokenizer?: Tokenizer;
  readonly cacheBreakpoints?: boolean;
}

/** The text that comes with a request. */
export interface PromptInputs {
  /** Replaces the stored instructions. */
  readonly instructions?: string;
  /** JSON text. */
  readonly tools?: string;
  readonly documents?: readonly { readonly id: string; readonly text: string }[];
}

export interface Recalled {
  /** Best first. */
  readonly turns: readonly number[];
  readonly degraded?: boolean;
}

export interface MessageContent {
  readonly kind: 'message';
  readonly turn: number;
  readonly entry: MessageEntry;
  readonly message: Message;
}

export interface SummaryRevisionContent {
  readonly kind: 'summary';
  readonly summaryId: number;
  readonly summaryRevision: number;
  readonly firstTurn: number;
  readonly lastTurn: number;
  readonly content: SummaryContent;
}

export type PromptContent =
  MessageContent | { readonly kind: 'pin'; readonly text: string } | SummaryRevisionContent;

/** By the revision of the event. Caches are keyed by these objects, so they must never change. */
export type PromptContents = ReadonlyMap<number, PromptContent>;

export function contentOf<Kind extends PromptContent['kind']>(
  contents: PromptContents,
  kind: Kind,
  revision: number,
): Extract<PromptContent, { kind: Kind }> | undefined {
  const content = contents.get(revision);
  return content?.kind === kind ? (content as Extract<PromptContent, { kind: Kind }>) : undefined;
}
