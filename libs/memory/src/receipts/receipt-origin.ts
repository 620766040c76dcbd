import type { ConversationStreams, Store } from '#store';

/**
 * Marks the receipts that are recorded in this stream of this store. A backup or a migration keeps the stream, and
 * so the mark. An imported archive gets a new stream, so its receipts can be told from prompts that were built here.
 */
export function originOf({ directory }: Store, { tenant, receipts }: ConversationStreams): string {
  return directory.digest(tenant, `stream ${receipts.id}`).toString('base64url', 0, 6);
}
