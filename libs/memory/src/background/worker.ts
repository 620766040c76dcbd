import { Injectable } from '@nestjs/common';
import { hasErrorCode } from '#contracts';
import { nextWork } from '#conversation';
import { giveWay } from '#pacing';
import type { Lease } from '#store';
import type { Conversation } from '../conversations/conversation.js';
import { Conversations } from '../conversations/conversations.js';
import { snapshotIfDue } from '../conversations/snapshots.js';
import { Ports } from '../ports.js';
import { TenantSettings } from '../profile/tenant-settings.js';
import { Recall } from '../recall/recall.js';
import { Steps } from './steps.js';

const leaseMs = 5000;
/** Then the conversation goes to the back of the queue, so that a long history does not starve the others. */
const stepsPerShift = 32;
const retryMs = 5000;

/** How one lease on a conversation ended. */
export interface Shift {
  /** When work is next due, if ever. */
  readonly dueAt?: number;
  readonly index: 'current' | 'behind' | 'failing';
}

/** Works on conversations, each under a lease, so that two instances never pay for the same model call. */
@Injectable()
export class Worker {
  private readonly shifts = new Map<Promise<unknown>, AbortController>();

  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly settings: TenantSettings,
    private readonly steps: Steps,
    private readonly recall: Recall,
  ) {}

  get freeSlots(): number {
    return Math.max(0, this.ports.workers - this.shifts.size);
  }

  /** Starts on the conversations that have been due the longest. */
  async takeDue(): Promise<Promise<Shift>[]> {
    const leases = await this.ports.store.dueWork.lease({ ...this.terms(), limit: this.freeSlots });
    return leases.map((lease) => this.start(lease));
  }

  /** Works on this conversation out of turn. Undefined where another worker has it. */
  async claim({ streams }: Conversation): Promise<Shift | undefined> {
    const lease = await this.ports.store.dueWork.claim(streams, this.terms());
    return lease && this.start(lease);
  }

  async stop(): Promise<void> {
    for (const ending of this.shifts.values()) ending.abort();
    await Promise.allSettled(this.shifts.keys());
  }

  private terms(): { owner: string; now: number; leaseMs: number } {
    return { owner: this.ports.randomBytes(8).toString('hex'), now: this.ports.clock.now(), leaseMs };
  }

  private start(lease: Lease): Promise<Shift> {
    const ending = new AbortController();
    if (this.ports.stopping.signal.aborted) ending.abort();
    const shift: Promise<Shift> = this.holding(lease, ending).finally(() => this.shifts.delete(shift));
    this.shifts.set(shift, ending);
    return shift;
  }

  private async holding(lease: Lease, ending: AbortController): Promise<Shift> {
    const { store, clock } = this.ports;
    const stopRenewing = clock.every(leaseMs / 4, () => {
      // A lease that could not be renewed may still be ours. Publishing is conditional either way.
      store.dueWork.renew(lease, clock.now() + leaseMs).then(
        (isOurs) => isOurs || ending.abort(),
        () => undefined,
      );
    });
    let shift: Shift = { dueAt: clock.now() + retryMs, index: 'behind' };
    try {
      const conversation = await this.conversations.at(lease.streams);
      shift = await this.work(conversation, ending.signal);
      this.conversations.dropIfUnused(conversation);
    } catch (error) {
      if (!hasErrorCode(error, 'not_found')) throw error;
      shift = { index: 'current' };
    } finally {
      stopRenewing();
      await store.dueWork.release(lease, shift.dueAt);
    }
    return shift;
  }

  private async work(conversation: Conversation, signal: AbortSignal): Promise<Shift> {
    const { clock } = this.ports;
    for (let steps = 0; steps < stepsPerShift && !signal.aborted; steps++) {
      if (!conversation.exists) return { index: 'current' };
      await snapshotIfDue(this.ports, conversation);
      const settings = await this.settings.of(conversation);
      const now = clock.now();
      const next = nextWork(conversation.state, settings, now);
      if (next && next.dueAt <= now) {
        await this.steps.take(conversation, next.work, settings, signal);
      } else {
        const index = await this.indexStep(conversation, signal);
        if (index === 'current') return { dueAt: next?.dueAt, index };
        if (index === 'failing')
          return { dueAt: Math.min(next?.dueAt ?? Infinity, clock.now() + retryMs), index };
      }
      await giveWay();
      await conversation.catchUp();
    }
    return { dueAt: clock.now(), index: 'behind' };
  }

  private async indexStep(conversation: Conversation, signal: AbortSignal): Promise<Shift['index']> {
    try {
      return (await this.recall.indexStep(conversation, signal)) ? 'behind' : 'current';
    } catch (error) {
      if (!signal.aborted) this.ports.signals.emit('problem', { during: 'indexing', error });
      return 'failing';
    }
  }
}
