import type { BeforeApplicationShutdown } from '@nestjs/common';
import { Command, CommandHandler, EventBus, type ICommandHandler } from '@nestjs/cqrs';
import { z } from 'zod';
import { type ResponseOf, timeOf, TurnlogError } from '#contracts';
import {
  BackgroundFailed,
  Conversations,
  Ports,
  rethrowFrom,
  unlessDeleted,
  userIdOf,
} from '../core/index.js';
import type { Caller, Conversation, PeriodicWork } from '../core/index.js';
import { Eraser } from './eraser.js';
import { Redactions } from './redactions.js';

const kinds = { running: 'running-erasure', succeeded: 'finished-erasure' } as const;
const deletionsBetweenSaves = 16;

/** Once it has ended it names streams and not the user, so it can outlast the erasure. */
const jobSchema = z.object({
  tenant: z.string(),
  actor: z.string(),
  requestedAt: z.number(),
  streamIds: z.array(z.int()),
  /** The log of the user's asserted and forgotten memories. */
  logId: z.int().optional(),
  /** Tells the user's forks from those that are another's. It is dropped when the job ends. */
  userDigest: z.string().optional(),
  erased: z.int(),
});

type Job = z.infer<typeof jobSchema>;

class ResumeUserErasures extends Command<Promise<boolean>[]> {
  constructor(readonly signal: AbortSignal) {
    super();
  }
}

export const unfinishedErasures: PeriodicWork = {
  during: 'erasing',
  everyMs: 5000,
  command: (signal) => new ResumeUserErasures(signal),
};

/** Deletes many conversations as one job. The job is durable before it starts, so any instance can finish it. */
@CommandHandler(ResumeUserErasures)
export class UserErasures implements ICommandHandler<ResumeUserErasures>, BeforeApplicationShutdown {
  /** A job stops when any of the signals of those who ran it aborts. */
  private readonly running = new Map<string, { ended: Promise<boolean>; stoppers: Set<AbortSignal> }>();

  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly eraser: Eraser,
    private readonly redactions: Redactions,
    private readonly events: EventBus,
  ) {}

  async start(
    { tenant, actor }: Caller,
    streams: Pick<Job, 'streamIds' | 'logId' | 'userDigest'>,
  ): Promise<{ erasureId: string; ended: Promise<boolean> }> {
    const { store, clock, randomBytes, stopping } = this.ports;
    const erasureId = `era_${randomBytes(12).toString('hex')}`;
    const job = { tenant, actor, requestedAt: clock.now(), ...streams, erased: 0 };
    await store.records.put(kinds.running, erasureId, job);
    return { erasureId, ended: this.run(erasureId, job, stopping.signal) };
  }

  /** Starts the unfinished jobs side by side, so that one that is long or keeps failing holds up no other. */
  async execute({ signal }: ResumeUserErasures): Promise<Promise<boolean>[]> {
    const jobs = await this.ports.store.records.list(kinds.running);
    return jobs.map(({ id, value }) => this.run(id, jobSchema.parse(value), signal));
  }

  /** At shutdown each job stops after the deletion that it is at. */
  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all(Array.from(this.running.values(), ({ ended }) => ended));
  }

  async progressOf(tenant: string, erasureId: string): Promise<ResponseOf<'getErasure'>> {
    const { records } = this.ports.store;
    // A job is marked finished before it stops being marked running, so reading in this order misses none.
    const running = await records.get(kinds.running, erasureId);
    const finished = await records.get(kinds.succeeded, erasureId);
    const job = jobSchema.optional().parse(finished ?? running);
    if (job?.tenant !== tenant)
      throw new TurnlogError('not_found', 'erasureId: there is no such erasure.', { path: 'erasureId' });
    const { streamIds, erased, requestedAt } = job;
    const status = finished ? 'succeeded' : 'running';
    return { erasureId, status, conversations: streamIds.length, erased, requestedAt: timeOf(requestedAt) };
  }

  /** Never rejects, and answers false if it was stopped. A job that stops or fails stays marked as running. */
  private run(erasureId: string, job: Job, signal: AbortSignal): Promise<boolean> {
    let run = this.running.get(erasureId);
    if (!run) {
      const stoppers = new Set([signal]);
      const ended = this.deleteAll(erasureId, job, () => [...stoppers].some(({ aborted }) => aborted))
        .catch((error: unknown) => {
          this.events.publish(new BackgroundFailed('erasing', error));
          return true;
        })
        .finally(() => this.running.delete(erasureId));
      this.running.set(erasureId, (run = { ended, stoppers }));
    }
    run.stoppers.add(signal);
    return run.ended;
  }

  private async deleteAll(erasureId: string, job: Job, isStopped: () => boolean): Promise<boolean> {
    const { store } = this.ports;
    let { erased } = job;
    for (const streamId of job.streamIds.slice(erased)) {
      if (isStopped()) return false;
      const deleted = await this.delete(streamId, job.actor);
      if (deleted) await this.deleteForks(deleted, job);
      if (++erased % deletionsBetweenSaves === 0)
        await store.records.put(kinds.running, erasureId, { ...job, erased });
    }
    // It goes last, or what it has forgotten would come back from the conversations that are left.
    if (job.logId !== undefined) await this.delete(job.logId, job.actor);
    await store.keys.purged();
    await store.records.put(kinds.succeeded, erasureId, { ...job, erased, userDigest: undefined });
    await store.records.remove(kinds.running, erasureId);
    return true;
  }

  private async delete(streamId: number, actor: string): Promise<Conversation | undefined> {
    const streams = await this.ports.store.directory.ofStream(streamId);
    if (!streams) return undefined;
    try {
      const conversation = await this.conversations.at(streams);
      await this.eraser.delete(conversation, actor);
      return conversation;
    } catch (error) {
      return rethrowFrom(streams, error);
    }
  }

  /** A fork that was made since the user's conversations were listed, or is still being made, has their text. */
  private async deleteForks(deleted: Conversation, job: Job): Promise<void> {
    const { directory } = this.ports.store;
    for await (const relative of this.redactions.relativesOf(job, [deleted])) {
      const userId = await unlessDeleted(relative, () => userIdOf(relative));
      if (userId !== undefined && directory.digest(job.tenant, userId).toString('base64') === job.userDigest)
        await this.eraser.delete(relative, job.actor);
    }
  }
}
