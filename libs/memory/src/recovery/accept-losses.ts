import { Injectable } from '@nestjs/common';
import { eraseAgain } from '#conversation';
import type { Recovery, Store } from '#store';
import { Conversations, lastRevision, Ports, Projector } from '../core/index.js';
import { Eraser } from '../erasure/eraser.js';
import type { Loss } from './find-losses.js';

const actor = 'restore';

/** Makes the log and the database agree on what is left, after one was restored without the other. */
@Injectable()
export class LossRecovery {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly eraser: Eraser,
    private readonly projector: Projector,
  ) {}

  /** Each step can be repeated, and the evidence of lost events goes last, so an interrupted run can be run again. */
  async accept(recovery: Recovery, losses: readonly Loss[]): Promise<void> {
    const { store } = this.ports;
    await recovery.begin();
    for (const loss of losses) await this.eraseUnreadable(loss);
    if (recovery.behind === 'log') await destroyKeysOfLostEvents(store, recovery);
    await store.projections.reset();
    await this.projector.catchUp();
    await store.keys.purged();
    await recovery.finish();
  }

  /** Logs an erasure for the text whose keys are gone, which also takes all that was derived from it. */
  private async eraseUnreadable(loss: Loss): Promise<void> {
    const { streams, unreadable, unreadableReceipts } = loss;
    if (unreadable.length + unreadableReceipts.length === 0) return;
    // The snapshot may have been made from events that are lost.
    await this.ports.store.snapshots.drop(streams.events);
    const conversation = await this.conversations.at(streams);
    if (loss.mustBeDeleted) return this.eraser.delete(conversation, actor);
    await this.eraser.commit(conversation, actor, ({ state }) =>
      eraseAgain(state, unreadable, unreadableReceipts),
    );
  }
}

/** No later redaction could find the text of a lost event, which an old disk of the log may still hold. */
async function destroyKeysOfLostEvents(store: Store, recovery: Recovery): Promise<void> {
  for await (const { streams } of recovery.conversations()) {
    for (const stream of [streams.events, streams.receipts]) {
      const head = await lastRevision(store.log, stream);
      await store.keys.destroy(stream, await recovery.keysAfter(stream, head), { wait: false });
    }
  }
}
