import { Injectable } from '@nestjs/common';
import { EventBus, ofType } from '@nestjs/cqrs';
import type { ConversationStreams, Lane } from '#store';
import { EventsCommitted } from '../conversations/commits.js';
import type { Conversation } from '../conversations/conversation.js';
import { conversationNotFound } from '../log/errors.js';
import { BackgroundFailed } from '../ports/background-failed.js';
import { Ports } from '../ports/ports.js';
import { Timeout } from '../ports/timeout.js';
import type { RunOutcome } from './work-lane.js';
import { Worker } from './worker.js';

const pollMs = 25;
const maxWaitMs = 15 * 60_000;
/** A caller is not kept waiting for a retry that is further off than this. */
export const maxBackoffMs = 30_000;

/** For callers who wait for background work. They do it themselves unless another worker already is. */
@Injectable()
export class Waits {
  constructor(
    private readonly ports: Ports,
    private readonly worker: Worker,
    private readonly events: EventBus,
  ) {}

  /** Starts a conversation's work now, if a slot is free, rather than when the queue is next polled. */
  startSoon(streams: ConversationStreams, lane: Lane = 'model'): void {
    const workLane = this.worker.lanes[lane];
    if (this.ports.worksOnDemand || !workLane.slots.hasRoomFor(streams.tenant)) return;
    workLane
      .claim(streams)
      .catch((error: unknown) => this.events.publish(new BackgroundFailed('working', error, streams)));
  }

  /**
   * Resolves once `isOver`, which is told how the caller's own run ended, if one just has. A run outlives the
   * caller who began it, so that a model call that is under way is not wasted.
   */
  async until(
    conversation: Conversation,
    signal: AbortSignal | undefined,
    isOver: (endedRun?: RunOutcome) => boolean | Promise<boolean>,
    lane: Lane = 'model',
  ): Promise<void> {
    const { clock, stopping } = this.ports;
    const timeout = new Timeout(clock, maxWaitMs);
    let running: Promise<{ run?: RunOutcome }> | undefined;
    try {
      while (!signal?.aborted && !stopping.signal.aborted && !timeout.isOver) {
        running ??= this.worker.lanes[lane].claim(conversation.streams).then((run) => ({ run }));
        const ended = await Promise.race([running, clock.sleep(pollMs)]);
        await conversation.catchUp();
        if (!conversation.exists) throw conversationNotFound();
        if (await isOver(ended?.run)) return;
        if (!ended) continue;
        running = undefined;
        if (ended.run?.status !== 'unfinished') await this.pause(conversation.streams);
      }
    } finally {
      timeout.cancel();
    }
  }

  /** Until the next poll, or sooner if this instance commits to the conversation. */
  private async pause({ events: { id } }: ConversationStreams): Promise<void> {
    const woken = new AbortController();
    const commits = this.events.pipe(ofType(EventsCommitted));
    const subscription = commits.subscribe(({ streams }) => streams.events.id === id && woken.abort());
    await this.ports.clock.sleep(pollMs, woken.signal);
    subscription.unsubscribe();
  }
}
