import { TurnlogError } from '#contracts';
import { giveWay } from '#pacing';
import type {
  ConversationStreams,
  Followed,
  FollowedEvents,
  Position,
  ProjectionChange,
  Store,
  StoredEvent,
  Stream,
} from '#store';
import type { Conversation } from '../conversations/conversation.js';
import type { Conversations } from '../conversations/conversations.js';
import { ignoreDamage } from '../log/errors.js';
import { peekHeader } from '../log/event-codec.js';
import { Locks } from '../log/locks.js';
import { eventVersion } from '../log/upcasting.js';
import { rethrowFrom } from '../ports/background-failed.js';
import type { Ports } from '../ports/ports.js';
import { Timeout } from '../ports/timeout.js';

const eventsPerBatch = 256;
const maxStandstillMs = 5000;
const pauseMs = 10;
/** How long a caller who can do without the projections waits for them. */
const optionalWaitMs = 1000;

function heldUp(): TurnlogError {
  const detail = 'A long transaction in the database holds up the projections. Try again shortly.';
  return new TurnlogError('store_unavailable', detail);
}

/**
 * Follows one kind of stream, in every conversation. It may see an event more than once, and the checkpoint passes
 * an event only after it has resolved. The changes that it returns are committed with the checkpoint.
 */
export interface Projection<Change = ProjectionChange> {
  readonly follows: 'events' | 'receipts';
  /**
   * `events` are consecutive in their stream, and have no sealed content. `load` gives their conversation as it is
   * now, which may be past them or deleted. It gives undefined for a damaged one.
   */
  project(
    store: Store,
    streams: ConversationStreams,
    events: readonly StoredEvent[],
    load: () => Promise<Conversation | undefined>,
  ): Promise<Change[]>;
}

/** Follows the log from a checkpoint. Any instance may, and of two that race over a batch, one commits. */
export class LogFollower<Change, Models extends Followed<Change>> {
  private readonly projections: Projection<Change>[] = [];
  private readonly locks = new Locks<'checkpoint'>();
  /** Since when the attempts to advance have got nowhere. */
  private stalledSince: number | undefined;
  /** The checkpoint as this instance last read or wrote it. */
  private lastCheckpoint: Position | undefined;

  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly models: Models,
    private readonly onLag?: (lagMs: number) => void,
  ) {}

  /** Projections see each batch in the order in which they were registered. */
  register(projection: Projection<Change>): void {
    this.projections.push(projection);
  }

  /** Queries read models that are caught up. If they are dropped meanwhile, it waits for them and asks again. */
  async read<Result>(query: (models: Models) => Promise<Result>): Promise<Result> {
    const { models } = this;
    for (;;) {
      const resets = await models.resets();
      await this.catchUp();
      const result = await query(models);
      if ((await models.resets()) === resets) return result;
    }
  }

  /** Resolves once the read models hold every append that was acknowledged before the call, or `signal` aborts. */
  async catchUp(signal?: AbortSignal): Promise<void> {
    const { store, clock } = this.ports;
    let through: Position | undefined;
    let standstill: Timeout | undefined;
    try {
      while (!signal?.aborted) {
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

  /**
   * For a caller who can do without: false if the projections fail, or take too long to catch up. The time
   * for which they have already stood still counts, so that a standstill does not slow every caller.
   */
  async tryToCatchUp(): Promise<boolean> {
    const done = new AbortController();
    const { clock } = this.ports;
    const stalledMs = Math.max(0, clock.now() - (this.stalledSince ?? Infinity));
    const late = clock.sleep(Math.max(pauseMs, optionalWaitMs - stalledMs), done.signal).then(() => false);
    const caughtUp = this.catchUp().then(
      () => true,
      () => false,
    );
    return Promise.race([caughtUp, late]).finally(() => done.abort());
  }

  /**
   * Projects one batch. It has caught up once the checkpoint is at the log's end, or past `through`. With `mayStandBy`,
   * it does nothing if another instance has moved the checkpoint since this one last looked.
   */
  advance(
    through?: Position,
    { mayStandBy = false } = {},
  ): Promise<{ caughtUp: boolean; moved: boolean; stoodBy?: true }> {
    const { store, clock } = this.ports;
    return this.locks.run('checkpoint', async () => {
      this.stalledSince ??= clock.now();
      let times: number[] = [];
      try {
        const from = await this.models.checkpoint();
        const isMovedByOther =
          this.lastCheckpoint !== undefined && from !== undefined && from !== this.lastCheckpoint;
        this.lastCheckpoint = from;
        if (mayStandBy && isMovedByOther) {
          this.stalledSince = undefined;
          return { caughtUp: false, moved: false, stoodBy: true };
        }
        const { events, position, caughtUp } = await store.log.follow(from, eventsPerBatch, through);
        const moved = position !== undefined && position !== from;
        const headers = events.flatMap(({ event }) => peekHeader(event) ?? []);
        times = headers.map(({ at }) => at);
        // If a newer release has migrated the store, this rejects and leaves the batch to it. Otherwise the event is damaged.
        if (headers.some(({ v }) => v > eventVersion)) await store.expectKnownSchema();
        const changes = await Promise.all(batchesByStream(events).map((batch) => this.project(batch)));
        const isOurs = !moved || (await this.models.advance(from, position, changes.flat()));
        if (moved && isOurs) this.lastCheckpoint = position;
        if (moved || caughtUp) this.stalledSince = undefined;
        return { caughtUp: caughtUp && isOurs, moved };
      } finally {
        this.reportLag(times);
      }
    });
  }

  /** The store shows no events while it holds them back, so then the lag is the time spent waiting for them. */
  private reportLag(eventTimes: readonly number[]): void {
    const now = this.ports.clock.now();
    this.onLag?.(now - Math.min(now, this.stalledSince ?? now, ...eventTimes));
  }

  private async project({ stream, events }: StreamBatch): Promise<Change[]> {
    const { store } = this.ports;
    const streams =
      this.conversations.cachedStreams(stream.id) ?? (await store.directory.ofStream(stream.id));
    const changes: Change[] = [];
    for (const projection of this.projections) {
      // Names are compared, because a database restored from a backup may have given this stream's id to another.
      if (streams?.[projection.follows].name !== stream.name) continue;
      const projected = projection.project(store, streams, events, () =>
        this.conversations.at(streams).catch(ignoreDamage),
      );
      changes.push(...(await projected.catch((error: unknown) => rethrowFrom(streams, error))));
    }
    return changes;
  }
}

interface StreamBatch {
  readonly stream: Stream;
  readonly events: StoredEvent[];
}

function batchesByStream(followed: FollowedEvents['events']): StreamBatch[] {
  const batches = new Map<string, StreamBatch>();
  for (const { stream, event } of followed) {
    if (!batches.has(stream.name)) batches.set(stream.name, { stream, events: [] });
    batches.get(stream.name)?.events.push(event);
  }
  return [...batches.values()];
}
