import { Injectable } from '@nestjs/common';
import { attemptsBeforeOthers, nextSummary, retryTimeOf } from '#conversation';
import { type Conversation, conversationNotFound } from '../conversations/conversation.js';
import { Ports } from '../ports.js';
import { TenantSettings } from '../profile/tenant-settings.js';
import { Timeout } from './timeout.js';
import { type Shift, Worker } from './worker.js';

const pollMs = 25;
const maxWaitMs = 15 * 60_000;
/** A caller is not kept waiting for a retry that is further off than this. */
const maxBackoffMs = 30_000;

/** For callers who wait for background work. They do it themselves unless another worker already is. */
@Injectable()
export class Waits {
  constructor(
    private readonly ports: Ports,
    private readonly settings: TenantSettings,
    private readonly worker: Worker,
  ) {}

  /** Starts the work now rather than at the next tick, without waiting for it. */
  hurry(conversation: Conversation): void {
    if (!this.worker.hasRoomFor(conversation)) return;
    this.worker
      .claim(conversation)
      .catch((error: unknown) => this.ports.signals.emit('problem', { during: 'working', error }));
  }

  async forRepair(conversation: Conversation, repairId: number, signal?: AbortSignal): Promise<void> {
    const { state } = conversation;
    await this.until(conversation, signal, () => {
      const repair = state.repairs.get(repairId);
      const now = this.ports.clock.now();
      return repair?.status !== 'running' || retryTimeOf(repair.lastFailure, now) > now + maxBackoffMs;
    });
  }

  /** True once nothing is due. False where the summarizer or the embedder keeps failing. */
  async forAll(conversation: Conversation, signal?: AbortSignal): Promise<boolean> {
    const { state } = conversation;
    const startRevision = state.head.revision;
    let isIdle = false;
    await this.until(conversation, signal, async (shift) => {
      if (!shift || shift.index === 'behind') return false;
      const settings = await this.settings.of(conversation);
      const now = this.ports.clock.now();
      const next = nextSummary(state, settings, now);
      isIdle = !next && shift.index === 'current';
      if (!next) return true;
      const { failures, failureStreak } = state.head;
      const keepsFailing =
        failures.some(({ revision }) => revision > startRevision) &&
        Math.max(failureStreak, next.failure?.attempts ?? 0) >= attemptsBeforeOthers;
      const backoffMs = next.dueAt - now;
      return backoffMs > (keepsFailing ? 0 : maxBackoffMs);
    });
    return isIdle;
  }

  /** A shift outlives the caller who began it, so that a model call that is under way is not wasted. */
  private async until(
    conversation: Conversation,
    signal: AbortSignal | undefined,
    isOver: (endedShift?: Shift) => boolean | Promise<boolean>,
  ): Promise<void> {
    const { clock, stopping } = this.ports;
    const timeout = new Timeout(clock, maxWaitMs);
    let running: Promise<{ shift?: Shift }> | undefined;
    try {
      while (!signal?.aborted && !stopping.signal.aborted && !timeout.isOver) {
        running ??= this.worker.claim(conversation).then((shift) => ({ shift }));
        const ended = await Promise.race([running, clock.sleep(pollMs)]);
        await conversation.catchUp();
        if (!conversation.exists) throw conversationNotFound();
        if (await isOver(ended?.shift)) return;
        if (!ended) continue;
        running = undefined;
        if (ended.shift?.index !== 'behind') await clock.sleep(pollMs);
      }
    } finally {
      timeout.cancel();
    }
  }
}
