import { fromRuns, type Recorded } from '#conversation';
import type { ConversationStreams, Store } from '#store';

// An erasure is logged first and its keys go second. Both of these can be repeated, and are after a crash.
// Neither waits for an open reader of a SQLite file, so a call that acknowledges an erasure awaits `keys.purged()`.

export async function completeDeletion(store: Store, streams: ConversationStreams): Promise<void> {
  await store.keys.destroy(streams.events, 'all', { wait: false });
  await store.keys.destroy(streams.receipts, 'all', { wait: false });
  await store.snapshots.drop(streams.events);
  await store.directory.unlink(streams);
}

export async function completeErasures(
  store: Store,
  streams: ConversationStreams,
  events: readonly Recorded[],
): Promise<void> {
  for (const { type, data } of events) {
    if (type === 'ConversationDeleted') await completeDeletion(store, streams);
    if (type !== 'ContentErased') continue;
    if (data.revisions.length > 0)
      await store.keys.destroy(streams.events, fromRuns(data.revisions), { wait: false });
    if (data.receiptRevisions.length > 0)
      await store.keys.destroy(streams.receipts, fromRuns(data.receiptRevisions), { wait: false });
  }
}
