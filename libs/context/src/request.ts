import type { Format, Strategy } from '#contracts';
import type { ConversationState, MessageEntry, Summary, SummaryContent } from '#conversation';
import type { Message, ModelRules, Tokenizer } from '#messages';

export type PromptSource = ConversationState;

export interface PromptOptions {
  readonly budget: number;
  readonly strategy: Strategy;
  readonly keepTurns: number;
  /** Given a query, the most that recall may use. */
  readonly recallTokens: number;
  readonly format: Format;
  readonly model?: string;
  readonly tokenizer?: Tokenizer;
  /** Default: those of the built-in table for `model`. */
  readonly rules?: ModelRules;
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

/** The characters of the inputs that become messages, which the tools do not. */
export function inputTextLength({ instructions = '', documents = [] }: PromptInputs): number {
  return documents.reduce((length, { text }) => length + text.length, instructions.length);
}

/** Ascending ranges of characters, in a message's clean passages joined by line breaks. */
export type TextRanges = readonly (readonly [start: number, end: number])[];

export interface RecalledMessage {
  readonly turn: number;
  readonly messageId: number;
  readonly revision: number;
  /** Without them the message goes whole. */
  readonly passages?: TextRanges;
  /** Its place among the hits in all of the user's conversations. */
  readonly rank?: number;
}

export interface Recalled {
  /** Best first. A message may come by its passages, and later again whole. */
  readonly messages: readonly RecalledMessage[];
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
  readonly span?: Summary['span'];
  readonly content: SummaryContent;
}

export type PromptContent =
  | MessageContent
  | { readonly kind: 'pin'; readonly text: string }
  | { readonly kind: 'assertion'; readonly text: string; readonly sentAt: number }
  | SummaryRevisionContent;

/** By the revision of the event. Caches are keyed by these objects, so they must never change. */
export type PromptContents = ReadonlyMap<number, PromptContent>;

/** The contents of other streams, by the stream's id in the selection. */
export type BorrowedContents = ReadonlyMap<number, PromptContents>;

export function contentOf<Kind extends PromptContent['kind']>(
  contents: PromptContents,
  kind: Kind,
  revision: number,
): Extract<PromptContent, { kind: Kind }> | undefined {
  const content = contents.get(revision);
  return content?.kind === kind ? (content as Extract<PromptContent, { kind: Kind }>) : undefined;
}
