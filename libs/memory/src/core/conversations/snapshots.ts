import { initialState, restoreState, snapshotPages } from '#conversation';
import type { Store, Stream } from '#store';
import { emptyTip } from '../log/chain.js';
import { newerVersionProblem } from '../log/event-codec.js';
import type { Conversation, FoldedState } from './conversation.js';

/** The state of the stored snapshot. One that is ahead of the log, unreadable or past a newer release's event is ignored. */
export async function loadSnapshot({ snapshots, log }: Store, stream: Stream): Promise<FoldedState> {
  const snapshot = await snapshots.load(stream);
  const [last] = snapshot ? await log.read(stream, { from: snapshot.revision, limit: 1, sealed: false }) : [];
  const isUsable = snapshot && last && !newerVersionProblem(last);
  const state = isUsable ? restoreState(snapshot.pages) : undefined;
  return last && state ? { state, hash: last.hash } : { state: initialState(), hash: emptyTip.hash };
}

/** Writes the pages that changed since the stored snapshot, whichever instance wrote that one. */
export async function snapshotIfDue(
  conversation: Conversation,
  eventsBetweenSnapshots: number,
): Promise<void> {
  const { store, state, streams } = conversation;
  const eventsSince = state.head.revision - conversation.snapshotRevision;
  if (!conversation.exists || eventsSince < eventsBetweenSnapshots) return;
  const stored = await store.snapshots.revision(streams.events);
  const { revision } = state.head;
  // Only a snapshot that this state was loaded from, or has caught up with, is known to be a sound base.
  const baseRevision = conversation.snapshotRevision > 0 && stored <= revision ? stored : 0;
  const pages = snapshotPages(state, baseRevision);
  if (await store.snapshots.save(streams.events, { baseRevision, revision, pages }))
    conversation.snapshotRevision = revision;
}
