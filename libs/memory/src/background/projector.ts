import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { TurnlogError } from '#contracts';
import { giveWay } from '#pacing';
import type { ConversationStreams, FollowedEvents, ProjectionChange, Projections, StoredEvent } from '#store';
import { completeErasures } from '../erasure/destroy-keys.js';
import { noteErasures } from '../erasure/erased-list.js';
import { SerialQueue } from '../log/serial-queue.js';
import { Ports } from '../ports.js';
import { carriedChanges, catalogChanges, erasuresAmong } from './projection-changes.js';

const eventsPerBatch = 256;
const maxStandstillMs = 5000;
const pauseMs = 10;

/** Follows the log from the checkpoint. Every instance runs one, and of two that race over a batch, one commits. */
@Injectable()
export class Projector {
  private readonly turns = new SerialQueue();
  private readonly owners = new LRUCache<number, ConversationStreams>({ max: 10_000 });

  constructor(private readonly ports: Ports) {}

  /** Queries read models that are caught up. If they are dropped meanwhile, it waits for them and asks again. */
  async read<Result>(query: (projections: Projections) => Promise<Result>): Promise<Result> {
    const { projections } = this.ports.store;
    for (;;) {
      const resets = await projections.resets();
      await this.catchUp();
      const result = await query(projections);
      if ((await projections.resets()) === resets) return result;
    }
  }

  /** Resolves once the read models hold every append that was acknowledged before the call. */
  async catchUp(): Promise<void> {
    const { clock } = this.ports;
    const calledAt = clock.now();
    let movedAt = calledAt;
    for (;;) {
      const { caughtUp, moved, reachedAt } = await this.advance();
      // Under constant load the end of the log is never reached, but appends from after the call are.
      if (caughtUp || reachedAt > calledAt + maxStandstillMs) return;
      if (moved) movedAt = clock.now();
      if (clock.now() - movedAt > maxStandstillMs) {
        throw new TurnlogError(
          'store_unavailable',
          'A long transaction in the database holds up the projections. Try again shortly.',
        );
      }
      await (moved ? giveWay() : clock.sleep(pauseMs));
    }
  }

  /** Projects one batch. `reachedAt` is the time of the newest change that it committed, or 0. */
  advance(): Promise<{ caughtUp: boolean; moved: boolean; reachedAt: number }> {
    const { store, clock, signals } = this.ports;
    return this.turns.run(async () => {
      const from = await store.projections.checkpoint();
      const { events, position, caughtUp } = await store.log.follow(from, eventsPerBatch);
      const moved = position !== undefined && position !== from;
      const changes = await this.changesOf(events);
      const isOurs = !moved || (await store.projections.advance(from, position, changes));
      const times = changes.flatMap((change) =>
        change.kind === 'changed' ? [change.firstAt, change.lastAt] : [],
      );
      signals.emit('projected', { lagMs: clock.now() - Math.min(clock.now(), ...times) });
      return { caughtUp: caughtUp && isOurs, moved, reachedAt: isOurs ? Math.max(0, ...times) : 0 };
    });
  }

  private async changesOf(followed: FollowedEvents['events']): Promise<ProjectionChange[]> {
    const byStream = new Map<number, StoredEvent[]>();
    for (const { stream, event } of followed) {
      const events = byStream.get(stream.id) ?? [];
      byStream.set(stream.id, events);
      events.push(event);
    }
    const changes = await Promise.all(
      Array.from(byStream, async ([streamId, events]) => {
        const streams = this.owners.get(streamId) ?? (await this.ports.store.directory.ofStream(streamId));
        if (!streams) return [];
        this.owners.set(streamId, streams);
        return streamId === streams.events.id
          ? this.ofEvents(streams, events)
          : this.ofReceipts(streams, events);
      }),
    );
    return changes.flat();
  }

  /** The checkpoint passes an erasure only once its keys are gone. That finishes one that a crash cut short. */
  private async ofEvents(
    streams: ConversationStreams,
    events: readonly StoredEvent[],
  ): Promise<ProjectionChange[]> {
    const { store } = this.ports;
    const erasures = erasuresAmong(events);
    await completeErasures(store, streams, erasures);
    await noteErasures(store, streams, erasures);
    return catalogChanges(store, streams, events);
  }

  /** A prompt that was under way during a deletion can record its inputs after the keys were destroyed. */
  private async ofReceipts(
    streams: ConversationStreams,
    events: readonly StoredEvent[],
  ): Promise<ProjectionChange[]> {
    const { log, keys } = this.ports.store;
    const hasInputs = events.some(({ type }) => type === 'InputRecorded');
    if (!hasInputs || (await log.readLast(streams.events))?.type !== 'ConversationDeleted')
      return carriedChanges(streams, events);
    await keys.destroy(streams.receipts, 'all');
    return [];
  }
}
