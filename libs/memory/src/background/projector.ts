import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { TurnlogError } from '#contracts';
import { giveWay } from '#pacing';
import type {
  ConversationStreams,
  FollowedEvents,
  Position,
  ProjectionChange,
  Projections,
  StoredEvent,
  Stream,
} from '#store';
import { completeErasures } from '../erasure/destroy-keys.js';
import { noteErasures } from '../erasure/erased-list.js';
import { SerialQueue } from '../log/serial-queue.js';
import { Ports } from '../ports.js';
import { carriedChanges, catalogChanges, erasuresAmong } from './projection-changes.js';
import { Timeout } from './timeout.js';

const eventsPerBatch = 256;
const maxStandstillMs = 5000;
const pauseMs = 10;

function heldUp(): TurnlogError {
  const detail = 'A long transaction in the database holds up the projections. Try again shortly.';
  return new TurnlogError('store_unavailable', detail);
}

/** Follows the log from the checkpoint. Every instance runs one, and of two that race over a batch, one commits. */
@Injectable()
export class Projector {
  private readonly turns = new SerialQueue();
  private readonly owners = new LRUCache<number, ConversationStreams>({ max: 10_000 });
  /** When the first of the attempts began that have got nowhere since. */
  private stalledSince: number | undefined;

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
    const { store, clock } = this.ports;
    let through: Position | undefined;
    let standstill: Timeout | undefined;
    try {
      for (;;) {
        const { caughtUp, moved } = await this.advance(through);
        if (caughtUp) return;
        // Under constant load the log's end keeps moving, so the goal is the end as it is now.
        through ??= await store.log.end();
        if (moved) {
          standstill?.cancel();
          standstill = undefined;
          await giveWay();
        } else {
          standstill ??= new Timeout(clock, maxStandstillMs);
          if (standstill.isOver) throw heldUp();
          await clock.sleep(pauseMs);
        }
      }
    } finally {
      standstill?.cancel();
    }
  }

  /** Projects one batch. It has caught up once the checkpoint is at the log's end, or past `through`. */
  advance(through?: Position): Promise<{ caughtUp: boolean; moved: boolean }> {
    const { store, clock } = this.ports;
    return this.turns.run(async () => {
      this.stalledSince ??= clock.now();
      let changes: ProjectionChange[] = [];
      try {
        const from = await store.projections.checkpoint();
        const { events, position, caughtUp } = await store.log.follow(from, eventsPerBatch, through);
        const moved = position !== undefined && position !== from;
        changes = await this.changesOf(events);
        const isOurs = !moved || (await store.projections.advance(from, position, changes));
        if (moved || caughtUp) this.stalledSince = undefined;
        return { caughtUp: caughtUp && isOurs, moved };
      } finally {
        this.reportLag(changes);
      }
    });
  }

  /** The store shows no events while it holds them back, so then the lag is the time spent waiting for them. */
  private reportLag(changes: readonly ProjectionChange[]): void {
    const now = this.ports.clock.now();
    const times = changes.flatMap((change) => (change.kind === 'changed' ? [change.firstAt] : []));
    this.ports.signals.emit('projected', { lagMs: now - Math.min(now, this.stalledSince ?? now, ...times) });
  }

  private async changesOf(followed: FollowedEvents['events']): Promise<ProjectionChange[]> {
    const byStream = new Map<string, { stream: Stream; events: StoredEvent[] }>();
    for (const { stream, event } of followed) {
      const batch = byStream.get(stream.name) ?? { stream, events: [] };
      byStream.set(stream.name, batch);
      batch.events.push(event);
    }
    const changes = await Promise.all(
      Array.from(byStream.values(), async ({ stream, events }) => {
        const streams = this.owners.get(stream.id) ?? (await this.ports.store.directory.ofStream(stream.id));
        if (!streams) return [];
        this.owners.set(stream.id, streams);
        // A log that is newer than its restored database has streams whose ids have since gone to others.
        if (stream.name === streams.events.name) return this.ofEvents(streams, events);
        return stream.name === streams.receipts.name ? this.ofReceipts(streams, events) : [];
      }),
    );
    return changes.flat();
  }

  /** The checkpoint passes an erasure only once its keys are destroyed. That finishes one that a crash cut short. */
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
    await keys.destroy(streams.receipts, 'all', { wait: false });
    return [];
  }
}
