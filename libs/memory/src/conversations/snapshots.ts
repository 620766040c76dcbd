import { snapshotPages } from '#conversation';
import type { Ports } from '../ports.js';
import type { Conversation } from './conversation.js';

/** Writes the pages that changed since the stored snapshot, whichever instance wrote that one. */
export async function snapshotIfDue(
  { store: { snapshots }, eventsBetweenSnapshots }: Ports,
  conversation: Conversation,
): Promise<void> {
  const { state, streams } = conversation;
  const isDue = (): boolean =>
    conversation.exists && state.head.revision - conversation.snapshotRevision >= eventsBetweenSnapshots;
  if (!isDue()) return;
  const stored = await snapshots.revision(streams.events);
  const { revision } = state.head;
  // Only a snapshot that this state was loaded from, or has caught up with, is known to be a sound base.
  const baseRevision = conversation.snapshotRevision > 0 && stored <= revision ? stored : 0;
  const pages = snapshotPages(state, baseRevision);
  if (await snapshots.save(streams.events, { baseRevision, revision, pages }))
    conversation.snapshotRevision = revision;
}
