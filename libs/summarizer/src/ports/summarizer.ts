import type { Attribution, SummaryContent } from '#conversation';
import type { Role } from '#messages';

/** A run of plain text from a source turn. Attachments appear as short labels, never as data. */
export interface SourcePassage extends Attribution {
  readonly turn: number;
  /** `tool` for a tool's result and for the arguments of a call, whichever message carried them. */
  readonly role: Role;
  readonly text: string;
}

/** A tool call of a source turn. */
export interface SourceCall {
  readonly turn: number;
  readonly date: string;
  /** The public id of the message that made it. */
  readonly messageId: string;
  readonly name: string;
  /** JSON text, unless the model wrote it badly. */
  readonly arguments: string;
  /** Absent where the call was never answered. */
  readonly result?: { readonly messageId: string; readonly text: string; readonly isError: boolean };
}

export interface SourceSummary {
  readonly firstTurn: number;
  readonly lastTurn: number;
  readonly content: SummaryContent;
}

/** A repair's `mustInclude`, already found in its turn. One from a tool result is kept as a fact. */
export interface RequiredQuote extends Attribution {
  readonly quote: string;
  readonly turn: number;
  readonly role: Role;
}

/** A leaf has passages, a roll-up has inputs, and a link of a client's rolling chain has both. */
export interface SummaryTask {
  readonly passages: readonly SourcePassage[];
  /** The calls among the passages, oldest first. */
  readonly calls?: readonly SourceCall[];
  readonly inputs: readonly SourceSummary[];
  /** The size of all the turns that the summary stands for. Its text must be smaller. */
  readonly sourceTokens: number;
  /** The cap on the whole text. */
  readonly summaryTokens: number;
  /** The cap on facts, decisions and open questions together. */
  readonly proseTokens: number;
  readonly mustInclude: readonly RequiredQuote[];
  readonly mustNotInclude: readonly string[];
  /** The conversation shares memories with its user's others, so a model is asked for `memories` too. */
  readonly wantsMemories?: boolean;
  /** Why the attempt before this one was refused. */
  readonly lastRefusal?: string;
}

export interface SummarizerUsage {
  readonly inputTokens: number;
  readonly outputTokens: number;
}

/** Counts the requests to a model as they happen, so that an attempt that is cut short is counted too. */
export interface CallMeter {
  /** Awaited before each request. */
  sending(): Promise<void>;
  answered(usage: SummarizerUsage): Promise<void>;
}

export interface Summarizer {
  /** Changes whenever `definition` does. */
  readonly version: string;
  /** The prompt, model and settings that `version` names. Holds no secret. */
  readonly definition: Readonly<Record<string, unknown>>;
  /** One attempt, with no retry. Answers only content that passed the checks, or throws `SummarizerFailure`. */
  summarize(
    task: SummaryTask,
    signal: AbortSignal,
    meter?: CallMeter,
  ): Promise<{ content: SummaryContent; usage?: SummarizerUsage }>;
}

/** The model could not be asked, or would not answer. */
type OutageCode = 'timeout' | 'rate_limited' | 'unavailable' | 'rejected';

/** The model answered, and the answer was refused. */
export const refusalCodes = [
  'empty',
  'cut_off',
  'declined',
  'malformed',
  'over_cap',
  'not_smaller',
  'invented_quote',
  'check_failed',
] as const;

export type FailureCode = OutageCode | (typeof refusalCodes)[number];

export class SummarizerFailure extends Error {
  override readonly name = 'SummarizerFailure';

  constructor(
    readonly code: FailureCode,
    detail: string,
    readonly facts: { readonly retryAfterMs?: number; readonly usage?: SummarizerUsage } = {},
  ) {
    super(detail);
  }
}
