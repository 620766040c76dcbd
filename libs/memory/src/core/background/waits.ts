import { EventBus, EventsHandler } from '@nestjs/cqrs';
import type { ConversationStreams } from '#store';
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
@EventsHandler(EventsCommitted)
export class Waits {
  /** The callers who are pausing, each with the stream that it waits on. */
  private readonly pauses = new Map<AbortController, number>();

  constructor(
    private readonly ports: Ports,
    private readonly worker: Worker,
    private readonly events: EventBus,
  ) {}

  /** Wakes those who wait for another worker. Without the event, as from another instance, they wake at the next poll. */
  handle({ streams }: EventsCommitted): void {
    for (const [pause, streamId] of this.pauses) if (streamId === streams.events.id) pause.abort();
  }

  /** Starts a conversation's work now, if a slot is free, rather than when the queue is next polled. */
  startSoon(streams: ConversationStreams): void {
    const { model } = this.worker.lanes;
    if (!model.slots.hasRoomFor(streams.tenant)) return;
    model
      .claim(streams)
      .catch((error: unknown) => this.events.publish(new BackgroundFailed('working', error)));
  }

  /**
   * Resolves once `isOver`, which is told how the caller's own run ended, if one just has. A run outlives the
   * caller who began it, so that a model call that is under way is not wasted.
   */
  async until(
    conversation: Conversation,
    signal: AbortSignal | undefined,
    isOver: (endedRun?: RunOutcome) => boolean | Promise<boolean>,
  ): Promise<void> {
    const { clock, stopping } = this.ports;
    const timeout = new Timeout(clock, maxWaitMs);
    let running: Promise<{ run?: RunOutcome }> | undefined;
    try {
      while (!signal?.aborted && !stopping.signal.aborted && !timeout.isOver) {
        running ??= this.worker.lanes.model.claim(conversation.streams).then((run) => ({ run }));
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

  private async pause({ events }: ConversationStreams): Promise<void> {
    const pause = new AbortController();
    this.pauses.set(pause, events.id);
    await this.ports.clock.sleep(pollMs, pause.signal);
    this.pauses.delete(pause);
  }
}
