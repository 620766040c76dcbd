import { fromRuns, type Recorded } from '#conversation';
import type { ConversationStreams, Store } from '#store';

// An erasure is logged first and its keys go second. Both of these can be repeated, and are after a crash.

export async function completeDeletion(store: Store, streams: ConversationStreams): Promise<void> {
  await store.keys.destroy(streams.events, 'all');
  await store.keys.destroy(streams.receipts, 'all');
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
    if (data.revisions.length > 0) await store.keys.destroy(streams.events, fromRuns(data.revisions));
    if (data.receiptRevisions.length > 0)
      await store.keys.destroy(streams.receipts, fromRuns(data.receiptRevisions));
  }
}
