import type { BeforeApplicationShutdown } from '@nestjs/common';
import { Command, CommandHandler, EventBus, type ICommandHandler } from '@nestjs/cqrs';
import { z } from 'zod';
import { type ResponseOf, timeOf, TurnlogError } from '#contracts';
import { BackgroundFailed, Conversations, Ports, unlessDeleted, userIdOf } from '../core/index.js';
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

class ResumeUserErasures extends Command<Promise<void>[]> {}

export const unfinishedErasures: PeriodicWork = {
  during: 'erasing',
  everyMs: 5000,
  command: () => new ResumeUserErasures(),
};

/** Deletes many conversations as one job. The job is durable before it starts, so any instance can finish it. */
@CommandHandler(ResumeUserErasures)
export class UserErasures implements ICommandHandler<ResumeUserErasures>, BeforeApplicationShutdown {
  private readonly running = new Map<string, Promise<void>>();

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
  ): Promise<{ erasureId: string; ended: Promise<void> }> {
    const { store, clock, randomBytes } = this.ports;
    const erasureId = `era_${randomBytes(12).toString('hex')}`;
    const job = { tenant, actor, requestedAt: clock.now(), ...streams, erased: 0 };
    await store.records.put(kinds.running, erasureId, job);
    return { erasureId, ended: this.run(erasureId, job) };
  }

  /** Starts the unfinished jobs side by side, so that one that is long or keeps failing holds up no other. */
  async execute(): Promise<Promise<void>[]> {
    const jobs = await this.ports.store.records.list(kinds.running);
    return jobs.map(({ id, value }) => this.run(id, jobSchema.parse(value)));
  }

  /** At shutdown each job stops after the deletion that it is at. */
  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all(this.running.values());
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

  /** Never rejects. A job that fails stays marked as running, and is resumed. */
  private run(erasureId: string, job: Job): Promise<void> {
    const run =
      this.running.get(erasureId) ??
      this.deleteAll(erasureId, job)
        .catch((error: unknown) => void this.events.publish(new BackgroundFailed('erasing', error)))
        .finally(() => this.running.delete(erasureId));
    this.running.set(erasureId, run);
    return run;
  }

  private async deleteAll(erasureId: string, job: Job): Promise<void> {
    const { store, stopping } = this.ports;
    let { erased } = job;
    for (const streamId of job.streamIds.slice(erased)) {
      if (stopping.signal.aborted) return;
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
  }

  private async delete(streamId: number, actor: string): Promise<Conversation | undefined> {
    const streams = await this.ports.store.directory.ofStream(streamId);
    const conversation = streams && (await this.conversations.at(streams));
    if (conversation) await this.eraser.delete(conversation, actor);
    return conversation;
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
