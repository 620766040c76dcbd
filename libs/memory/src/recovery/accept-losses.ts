import type { INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { eraseAgain } from '#conversation';
import type { Recovery, Store } from '#store';
import { createSummarizer } from '#summarizer';
import { Projector } from '../background/projector.js';
import { Commits } from '../conversations/commits.js';
import { Conversations } from '../conversations/conversations.js';
import { Deleter } from '../erasure/delete-conversation.js';
import { completeErasures } from '../erasure/destroy-keys.js';
import { MemoryModule } from '../memory.module.js';
import type { Loss } from './find-losses.js';

const actor = 'restore';

/**
 * Makes the log and the database agree on what is left, and rebuilds the projections. Each step can be repeated,
 * and the evidence of lost events goes last, so a run that is interrupted can be followed by another.
 */
export async function acceptLosses(store: Store, recovery: Recovery, losses: readonly Loss[]): Promise<void> {
  // With no workers it summarizes nothing: what the erasures invalidate is left to the server's summarizer.
  const options = { store, summarizer: createSummarizer({ kind: 'extractive' }), workers: 0 };
  const app = await NestFactory.createApplicationContext(MemoryModule.register(options), {
    logger: false,
    abortOnError: false,
  });
  try {
    await recovery.begin();
    for (const loss of losses) await eraseUnreadable(app, store, loss);
    if (recovery.behind === 'log') await destroyKeysOfLostEvents(store, recovery);
    await store.projections.reset();
    await app.get(Projector).catchUp();
    await store.keys.purged();
    await recovery.finish();
  } finally {
    await app.close();
  }
}

/** Logs an erasure for the text whose keys are gone, which also takes all that was derived from it. */
async function eraseUnreadable(app: INestApplicationContext, store: Store, loss: Loss): Promise<void> {
  const { streams, unreadable, unreadableReceipts } = loss;
  if (unreadable.length + unreadableReceipts.length === 0) return;
  // The snapshot may have been made from events that are lost.
  await store.snapshots.drop(streams.events);
  const conversation = await app.get(Conversations).at(streams);
  if (loss.mustBeDeleted) return app.get(Deleter).delete(conversation, actor);
  const events = await app.get(Commits).commit(conversation, actor, {
    decide: ({ state }) => eraseAgain(state, unreadable, unreadableReceipts),
  });
  await completeErasures(store, streams, events);
}

/** No later redaction could find the text of a lost event, which an old disk of the log may still hold. */
async function destroyKeysOfLostEvents(store: Store, recovery: Recovery): Promise<void> {
  for await (const { streams } of recovery.conversations()) {
    for (const stream of [streams.events, streams.receipts]) {
      const head = (await store.log.readLast(stream))?.revision ?? 0;
      await store.keys.destroy(stream, await recovery.keysAfter(stream, head), { wait: false });
    }
  }
}
