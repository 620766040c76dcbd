/** What usage is counted by. `day` counts UTC days from 1970, and `model` is empty where none was named. */
export interface UsageKey {
  readonly tenant: string;
  readonly day: number;
  readonly model: string;
}

export interface SummarizerCounts {
  summarizerCalls: number;
  summarizerInputTokens: number;
  summarizerOutputTokens: number;
  summarizerFailures: number;
}

export interface PromptCounts {
  prompts: number;
  promptTokensSent: number;
  promptTokensSaved: number;
}

export type UsageRow = Omit<UsageKey, 'tenant'> & SummarizerCounts & PromptCounts;

export interface UsageQuery {
  readonly tenant: string;
  /** The first row wanted. */
  readonly from: Omit<UsageKey, 'tenant'>;
  readonly lastDay: number;
  readonly limit: number;
}

/** The log cannot rebuild the summarizer's counts, since a call whose answer is thrown away leaves no event. */
export interface Usage {
  /**
   * Stores one writer's running totals. No count ever goes down, so a write that is repeated or arrives late does no
   * harm. Each writer has rows of its own, and a reader adds them up.
   */
  putSummarizerCounts(totals: UsageKey & SummarizerCounts & { writer: string }): Promise<void>;
  /** By day, then by model. The prompts' counts come from a read model, and so are as of the checkpoint. */
  list(query: UsageQuery): Promise<UsageRow[]>;
}
