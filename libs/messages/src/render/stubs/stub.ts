/** Shortens the bulk of one message. A user's own text and the system's are never shortened. */
export interface Stub {
  /** 1 keeps a text's start, and 2 also its end and its error lines. 3 is 2, but takes no base64 for text. */
  readonly version: 1 | 2 | 3;
  /** Each scope includes those before it: tool results, then attachments, then a reply's text and arguments. */
  readonly scope: 'results' | 'attachments' | 'all';
  /**
   * The o200k tokens that the parts in scope share. Each part that is cut adds a reference of about 20. From version 2,
   * a call keeps its fields even if they take more, and its short values too unless this is 0.
   */
  readonly maxTokens: number;
  /** Where the reference says that the whole is. */
  readonly turn: number;
  readonly messageId: string;
}
