import { Injectable } from '@nestjs/common';
import { hasErrorCode, ignoreNotFound } from '#contracts';
import { fromRuns, type Recorded } from '#conversation';
import { giveWay } from '#pacing';
import type { ConversationStreams, Store, Stream } from '#store';
import { batchesOf, type Change, Commits, completeDeletion, type Conversation } from '../core/index.js';

const keysPerRead = 1024;

/**
 * Logs an erasure first, and destroys its keys second. The second step can be repeated, and is after a crash. It does
 * not wait for an open reader of a SQLite file, so a call that acknowledges an erasure also awaits `keys.purged()`.
 */
@Injectable()
export class Eraser {
  constructor(private readonly commits: Commits) {}

  async commit(conversation: Conversation, actor: string, decide: Change['decide']): Promise<Recorded[]> {
    const events = await this.commits.commit(conversation, actor, { decide });
    await completeErasures(conversation.store, conversation.streams, events);
    return events;
  }

  /** Also finishes a deletion that another caller began. */
  async delete(conversation: Conversation, actor: string): Promise<void> {
    try {
      await this.commit(conversation, actor, () => [{ type: 'ConversationDeleted', data: {} }]);
    } catch (error) {
      if (!hasErrorCode(error, 'not_found')) throw error;
      await completeDeletion(conversation.store, conversation.streams);
    }
  }
}

/** A deleted conversation needs no other erasure, but its keys open the text until its deletion is complete. */
export async function eraseOrCompleteDeletion<Result>(
  { state, store, streams }: Conversation,
  erase: () => Promise<Result>,
): Promise<Result | undefined> {
  const result = state.head.deleted ? undefined : await erase().catch(ignoreNotFound);
  if (state.head.deleted) await completeDeletion(store, streams);
  return result;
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

/** Completes every erasure that the state knows of. The projector does so too, but it can be held up. */
export async function completeAllErasures({ store, streams, state }: Conversation): Promise<void> {
  await destroyLeftKeys(store, streams.events, state.erasures.erasedOrMasked());
  await destroyLeftKeys(store, streams.receipts, state.inputErasures.erasedOrMasked());
}

async function destroyLeftKeys({ keys }: Store, stream: Stream, erased: Iterable<number>): Promise<void> {
  const left: number[] = [];
  let last: number | undefined;
  for (const batch of batchesOf(erased, keysPerRead)) {
    left.push(...(await keys.read(stream, batch)).keys());
    last = batch.at(-1);
    if (batch.length === keysPerRead) await giveWay();
  }
  // Even with no key left, an earlier call may have stopped before it purged them from the database's files.
  if (last !== undefined) await keys.destroy(stream, left.length > 0 ? left : [last], { wait: false });
}
