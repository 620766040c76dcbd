import { Injectable } from '@nestjs/common';
import { hasErrorCode, type Settings } from '#contracts';
import { nextSummary, nextUpkeep, nextWork, upkeepMemoSchema } from '#conversation';
import { giveWay } from '#pacing';
import type { Lease } from '#store';
import type { Conversation } from '../conversations/conversation.js';
import { Conversations } from '../conversations/conversations.js';
import { snapshotIfDue } from '../conversations/snapshots.js';
import { Ports } from '../ports.js';
import { TenantSettings } from '../profile/tenant-settings.js';
import { Recall } from '../recall/recall.js';
import { Steps } from './steps.js';
import { type Outcome, retryMs, WorkLane } from './work-lane.js';

/** Then the conversation goes to the back of the queue, so that a long history does not starve the others. */
const stepsPerShift = 32;

/** How a shift in the model lane ended. */
export interface Shift extends Outcome {
  readonly index: 'current' | 'behind' | 'failing';
}

/**
 * Works on conversations in two lanes. Every change brings a conversation to the upkeep lane, which calls no model
 * and passes on what needs one. The model lane's leases keep two instances from paying for the same call.
 */
@Injectable()
export class Worker {
  private readonly upkeep: WorkLane<Outcome>;
  private readonly model: WorkLane<Shift>;

  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly settings: TenantSettings,
    private readonly steps: Steps,
    private readonly recall: Recall,
  ) {
    this.upkeep = new WorkLane(ports, 'upkeep', async (lease, signal) => {
      const outcome = await this.on(lease, (conversation) => this.doUpkeep(conversation, lease, signal));
      return outcome ?? { decidedAt: ports.clock.now() };
    });
    this.model = new WorkLane(ports, 'model', async (lease, signal) => {
      const shift = await this.on(lease, (conversation) => this.doAll(conversation, signal));
      return shift ?? { decidedAt: ports.clock.now(), index: 'current' };
    });
  }

  get lanes(): WorkLane<Outcome>[] {
    return [this.upkeep, this.model];
  }

  hasRoomFor({ streams }: Conversation): boolean {
    return this.model.slots.hasRoomFor(streams.tenant);
  }

  /** Does all that is due in this conversation, out of turn. Undefined where another worker is at it. */
  claim({ streams }: Conversation): Promise<Shift | undefined> {
    return this.model.claim(streams);
  }

  async stop(): Promise<void> {
    await Promise.all(this.lanes.map((lane) => lane.stop()));
  }

  /** Undefined for a conversation that is deleted, before the work or during it. */
  private async on<Result>(
    { streams }: Lease,
    work: (conversation: Conversation) => Promise<Result | undefined>,
  ): Promise<Result | undefined> {
    try {
      const conversation = await this.conversations.at(streams);
      const result = await work(conversation);
      this.conversations.dropIfUnused(conversation);
      return result;
    } catch (error) {
      if (hasErrorCode(error, 'not_found')) return undefined;
      throw error;
    }
  }

  private async doUpkeep(
    conversation: Conversation,
    lease: Lease,
    signal: AbortSignal,
  ): Promise<Outcome | undefined> {
    const { clock } = this.ports;
    let memo = upkeepMemoSchema.parse(JSON.parse(lease.memo ?? '{}'));
    for (let steps = 0; steps < stepsPerShift && !signal.aborted; steps++) {
      if (!conversation.exists) return undefined;
      const settings = await this.settings.of(conversation);
      // Whatever this shift records brings the conversation here again, so once is enough.
      if (steps === 0) await this.scheduleModelWork(conversation, settings);
      await snapshotIfDue(this.ports, conversation);
      const now = clock.now();
      const next = nextUpkeep(conversation.state, settings, now, memo);
      memo = next.memo;
      if (!next.work) return { dueAt: next.dueAt, decidedAt: now, memo: JSON.stringify(memo) };
      await this.steps.take(conversation, next.work, settings, signal);
      await giveWay();
      await conversation.catchUp();
    }
    const now = clock.now();
    return { dueAt: now, decidedAt: now, memo: JSON.stringify(memo) };
  }

  private async scheduleModelWork(conversation: Conversation, settings: Settings): Promise<void> {
    const { store, clock } = this.ports;
    const now = clock.now();
    const dueAt = (await this.recall.mayNeedIndexing(conversation))
      ? now
      : nextSummary(conversation.state, settings, now)?.dueAt;
    if (dueAt === undefined) return;
    await store.dueWork.schedule('model', conversation.streams, {
      dueAt: Math.max(now, dueAt),
      decidedAt: now,
    });
  }

  /** It does the upkeep that it finds due as well: a caller may be waiting, and no model should read expired turns. */
  private async doAll(conversation: Conversation, signal: AbortSignal): Promise<Shift | undefined> {
    const { clock } = this.ports;
    const { state } = conversation;
    for (let steps = 0; steps < stepsPerShift && !signal.aborted; steps++) {
      if (!conversation.exists) return undefined;
      await snapshotIfDue(this.ports, conversation);
      const settings = await this.settings.of(conversation);
      const now = clock.now();
      const next = nextWork(state, settings, now);
      if (next && next.dueAt <= now) {
        await this.steps.take(conversation, next.work, settings, signal);
      } else {
        const dueAt = nextSummary(state, settings, now)?.dueAt;
        const index = await this.indexStep(conversation, signal);
        if (index === 'current') return { dueAt, decidedAt: now, index };
        if (index === 'failing') {
          const failedAt = clock.now();
          return { dueAt: Math.min(dueAt ?? Infinity, failedAt + retryMs), decidedAt: failedAt, index };
        }
      }
      await giveWay();
      await conversation.catchUp();
    }
    const now = clock.now();
    return { dueAt: now, decidedAt: now, index: 'behind' };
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
