import type { Tables } from '../sql/schema.js';
import type { Query } from '../sql/statement.js';

type TableOfStreams = keyof {
  [Name in keyof Tables as Tables[Name] extends { stream_id: number } ? Name : never]: true;
};

/** Tables that the log can rebuild. In them, and in changes, a conversation is the id of its `events` stream. */
export interface ReadModel<Change extends { readonly kind: string }, Queries = object> {
  /** Deleting a conversation removes its rows from these, and a reset empties them. */
  readonly tables: readonly TableOfStreams[];
  /** Totals over a tenant's conversations. A reset empties them, and a deletion leaves them. */
  readonly tenantTables?: readonly (keyof Tables)[];
  /** The statements that apply each kind of change. Several read models may take the same kind. */
  readonly writes: { readonly [Each in Change as Each['kind']]: (change: Each) => Query[] };
  /** These become methods of `Projections` or `Reports`. */
  readonly queries: Queries;
}
