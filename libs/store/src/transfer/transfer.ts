export interface CopyProgress {
  /** Conversations that are copied and verified, deleted ones included. */
  readonly conversations: number;
  readonly totalConversations: number;
  /** Events and receipts that are copied and verified. */
  readonly events: number;
}

/** The copy does not equal its source. The message is one line, fit to show as it is. */
export class CopyMismatch extends Error {
  override readonly name = 'CopyMismatch';

  constructor(what: string) {
    super(`The copy differs from its source in ${what}. Start again with an empty target.`);
  }
}
