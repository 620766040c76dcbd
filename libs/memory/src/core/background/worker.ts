import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { z } from 'zod';
import { hasErrorCode } from '#contracts';
import { giveWay } from '#pacing';
import type { Lane, Lease } from '#store';
import type { Conversation } from '../conversations/conversation.js';
import { Conversations } from '../conversations/conversations.js';
import { snapshotIfDue } from '../conversations/snapshots.js';
import { settingsOf } from '../conversations/tenant-settings.js';
import { Ports } from '../ports/ports.js';
import type { DueWork, WorkStep } from './due-work.js';
import { retryMs, type RunOutcome, WorkLane } from './work-lane.js';

/** After this many steps a conversation goes to the back of the queue, so that a long one starves no other. */
const stepsPerRun = 32;
const memoSchema = z.record(z.string(), z.unknown());

/**
 * Does the registered work, in two lanes. Every change brings a conversation to the upkeep lane, which calls no
 * model and queues what needs one. The model lane's leases keep two instances from paying for the same call.
 */
@Injectable()
export class Worker {
  readonly lanes: Record<Lane, WorkLane>;
  /** See `Background.rest`. */
  wantsRest = false;
  private readonly dueWork: Record<Lane, DueWork[]> = { upkeep: [], model: [] };

  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly commands: CommandBus,
  ) {
    const run = this.run.bind(this);
    this.lanes = { upkeep: new WorkLane(ports, 'upkeep', run), model: new WorkLane(ports, 'model', run) };
  }

  /** A call of the app ends the rest at once, since it may wait for this work. */
  get isResting(): boolean {
    return this.wantsRest && this.ports.isAppIdle?.() === true;
  }

  /** Of two kinds of work that are due, the one that was registered first goes first. */
  register(work: DueWork): void {
    this.dueWork[work.lane].push(work);
  }

  async stop(): Promise<void> {
    await Promise.all(Object.values(this.lanes).map((lane) => lane.stop()));
  }

  private async run(lease: Lease, signal: AbortSignal): Promise<RunOutcome> {
    try {
      const conversation = await this.conversations.at(lease.streams);
      const outcome = await this.takeSteps(conversation, lease, signal);
      this.conversations.dropIfUnused(conversation);
      return outcome;
    } catch (error) {
      // The conversation was deleted during the work.
      if (hasErrorCode(error, 'not_found')) return { status: 'idle', decidedAt: this.ports.clock.now() };
      throw error;
    }
  }

  private async takeSteps(
    conversation: Conversation,
    lease: Lease,
    signal: AbortSignal,
  ): Promise<RunOutcome> {
    const { clock } = this.ports;
    const { lane } = lease;
    const memo = memoSchema.parse(JSON.parse(lease.memo ?? '{}'));
    for (let steps = 0; steps < stepsPerRun && !signal.aborted && !this.isResting; steps++) {
      if (!conversation.exists) return { status: 'idle', decidedAt: clock.now() };
      const settings = await settingsOf(conversation);
      const stepNow = (): WorkStep => ({ conversation, settings, now: clock.now(), lane, memo, signal });
      // Whatever this run records brings the conversation back to this lane, so once is enough.
      if (lane === 'upkeep' && steps === 0) await this.queueModelWork(stepNow());
      await snapshotIfDue(conversation, this.ports.eventsBetweenSnapshots);
      const outcome = await this.takeStep(stepNow());
      if (outcome !== 'worked') return { ...outcome, memo: JSON.stringify(memo) };
      await giveWay();
      await conversation.catchUp();
    }
    const now = clock.now();
    return { status: 'unfinished', dueAt: now, decidedAt: now, memo: JSON.stringify(memo) };
  }

  /** Does the first work that is due, and returns `worked`. If there is none, it returns how the run ends. */
  private async takeStep(step: WorkStep): Promise<'worked' | RunOutcome> {
    const { upkeep, model } = this.dueWork;
    const dueTimes: number[] = [];
    let ending: RunOutcome = { status: 'idle', decidedAt: step.now };
    // The model lane does upkeep too: a caller may be waiting, and no model should read text that has expired.
    for (const work of step.lane === 'upkeep' ? upkeep : [...upkeep, ...model]) {
      // The conversation may be deleted during any wait, and the keys of its text outlive the deletion by a moment.
      if (!step.conversation.exists) return { status: 'idle', decidedAt: step.now };
      const { dueAt = Infinity, command, memo } = work.next(step) ?? {};
      Object.assign(step.memo, memo);
      if (!command || dueAt > step.now) {
        if (work.lane === step.lane) dueTimes.push(dueAt);
        continue;
      }
      const result = await this.commands.execute(command);
      if (result === 'worked') return result;
      if (result === 'idle') continue;
      ending = { status: 'failing', decidedAt: this.ports.clock.now() };
      dueTimes.push(ending.decidedAt + retryMs);
    }
    return { ...ending, dueAt: earliest(dueTimes) };
  }

  private async queueModelWork(step: WorkStep): Promise<void> {
    const { conversation, now } = step;
    const dueTimes: number[] = [];
    for (const work of this.dueWork.model) {
      if (work.mayBeNeeded && !(await work.mayBeNeeded(this.ports, conversation))) continue;
      dueTimes.push(work.next(step)?.dueAt ?? Infinity);
    }
    const dueAt = earliest(dueTimes);
    if (dueAt === undefined) return;
    const time = { dueAt: Math.max(now, dueAt), decidedAt: now };
    await this.ports.store.dueWork.schedule('model', conversation.streams, time);
  }
}

function earliest(times: readonly number[]): number | undefined {
  const time = Math.min(...times);
  return time === Infinity ? undefined : time;
}
