import { fromRuns, type Recorded } from '#conversation';
import type { ConversationStreams, RecoveringConversation, Recovery, Store, Stream } from '#store';
import { decodeEvent, foldLog, openedPagesOf, textOf, textSchemas, undamaged } from '../core/index.js';
import { nothingToSetAgain, type ToSetAgain, toSetAgain } from './to-set-again.js';

/** What one conversation lost when the log or the database was restored without the other. */
export interface Loss {
  readonly streams: ConversationStreams;
  /** Unknown where the conversation's first event is lost or unreadable. */
  readonly conversationId: string | undefined;
  /** The last event that the log still has. */
  readonly revision: number;
  /** With `maybe` there are only keys for later events, which an append that failed leaves too. */
  readonly lostEvents: 'yes' | 'maybe' | 'no';
  /** The events that no key opens and no erasure names. Their erasure was lost, or else their keys were. */
  readonly unreadable: readonly Recorded[];
  readonly unreadableReceipts: readonly number[];
  /** The fields and pins that the conversation loses when the unreadable events are erased. */
  readonly toSetAgain: ToSetAgain;
  /** Its first event, which holds its id, is unreadable. Only a deletion destroys that key. */
  readonly mustBeDeleted: boolean;
}

/** Reads every conversation whole, and changes nothing. */
export async function findLosses(
  store: Store,
  recovery: Recovery,
  onProgress: (conversations: number) => void = () => {},
): Promise<Loss[]> {
  const losses: Loss[] = [];
  let conversations = 0;
  for await (const known of recovery.conversations()) {
    const loss = await lossOf(store, recovery, known);
    if (loss) losses.push(loss);
    onProgress(++conversations);
  }
  return losses;
}

async function lossOf(
  store: Store,
  recovery: Recovery,
  { streams, updatedAt, isKnownLost }: RecoveringConversation,
): Promise<Loss | undefined> {
  const last = await store.log.readLast(streams.events);
  if (last?.type === 'ConversationDeleted') return undefined;
  // Receipts with no events are those of an unfinished import, which needs the events to stay empty.
  const unreadableReceipts = last ? await unreadableIn(store, streams.receipts) : new Set<number>();

  const unreadable = new Map<number, Recorded>();
  let conversationId: string | undefined;
  let isDamaged = false;
  let [revision, newestAt] = [0, -1];
  for await (const page of openedPagesOf(store, streams.events, Infinity)) {
    for (const { stored, opened } of page) {
      revision = stored.revision;
      const [event] = undamaged([stored], decodeEvent);
      isDamaged ||= !event;
      if (!event) continue;
      newestAt = Math.max(newestAt, event.recordedAt);
      if (stored.sealed && !opened) unreadable.set(revision, event);
      if (event.type === 'ConversationStarted' && opened)
        ({ conversationId } = textSchemas.started.parse(JSON.parse(textOf(event, opened))));
      if (event.type !== 'ContentErased') continue;
      for (const erased of fromRuns(event.data.revisions)) unreadable.delete(erased);
      for (const erased of fromRuns(event.data.receiptRevisions)) unreadableReceipts.delete(erased);
    }
  }

  let lostEvents: Loss['lostEvents'] = 'no';
  if (isKnownLost || (updatedAt ?? -1) > newestAt) lostEvents = 'yes';
  else if (recovery.behind === 'log' && (await recovery.keysAfter(streams.events, revision)).length > 0)
    lostEvents = 'maybe';
  if (lostEvents === 'no' && unreadable.size + unreadableReceipts.size === 0) return undefined;
  const mustBeDeleted = unreadable.has(1);
  const mayHaveFieldsToSet = unreadable.size > 0 && !mustBeDeleted && !isDamaged;
  // The snapshot may hold events that are lost, so the state comes from the log alone.
  const state = mayHaveFieldsToSet ? await foldLog(store.log, streams.events) : undefined;
  return {
    streams,
    conversationId,
    revision,
    lostEvents,
    unreadable: [...unreadable.values()],
    unreadableReceipts: [...unreadableReceipts],
    toSetAgain: state ? toSetAgain(state, [...unreadable.values()]) : nothingToSetAgain,
    mustBeDeleted,
  };
}

async function unreadableIn(store: Store, stream: Stream): Promise<Set<number>> {
  const revisions = new Set<number>();
  for await (const page of openedPagesOf(store, stream, Infinity)) {
    for (const { stored, opened } of page) if (stored.sealed && !opened) revisions.add(stored.revision);
  }
  return revisions;
}
