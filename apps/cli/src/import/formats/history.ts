import type { Format, JsonObject } from '#contracts';

export interface HistoryMessage {
  readonly message: unknown;
  readonly sentAt?: string;
  readonly sourceId?: string;
}

/** One conversation of a file, in a format that the server takes. */
export interface History {
  /** Absent where the file gives it none. */
  readonly conversationId?: string;
  readonly userId?: string;
  readonly metadata?: JsonObject;
  readonly format: Format;
  readonly messages: readonly HistoryMessage[];
  /** For the messages before the first that has a time of its own. */
  readonly startedAt?: string;
  readonly offset?: number;
}

/** Counts what is left out on purpose, so that the user can be told. */
export class LeftOut {
  readonly counts = new Map<string, number>();

  add(what: string, count = 1): void {
    if (count > 0) this.counts.set(what, (this.counts.get(what) ?? 0) + count);
  }
}

export const reasoning = 'pieces of reasoning';
export const emptyMessages = 'empty messages';
export const failedReplies = 'failed replies';
