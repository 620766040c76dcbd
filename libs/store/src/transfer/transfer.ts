import type { KeyWrap } from '../master-key.js';
import type { Database } from '../sql/database.js';
import type { Identity } from '../sql/identity.js';
import type { SqlKeyVault } from '../sql/key-vault.js';

/** The insides of a store, which a copy must read and write as they are. */
export interface Transfer {
  readonly database: Database;
  readonly identity: Identity;
  readonly keyWrap: KeyWrap;
  readonly keys: SqlKeyVault;
  /** Where one SQLite file holds the whole store: copies it, as of one moment, into an empty file. */
  readonly copyFileTo: ((path: string) => Promise<void>) | undefined;
}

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
