import { EventBus, ofType } from '@nestjs/cqrs';
import { hasErrorCode, TurnlogError } from '#contracts';
import { BackgroundFailed, type Clock, Memory, type MemoryOperation } from '#memory';
import { runOnThisThread } from '#threads';
import { Background } from '../../../libs/memory/src/core/background/background.js';
import { faultyStore } from './faulty-store.js';
import { faultySummarizer } from './faulty-summarizer.js';
import { wire } from './wiring.js';
import type { World } from './world.js';

const scopes = ['read', 'write', 'repair', 'audit', 'erase', 'admin'] as const;

/** One server process: the real handlers and background loops, on the simulation's time, store and summarizer. */
export class Instance {
  readonly name: string;
  readonly get: ReturnType<typeof wire>;
  isDead = false;
  frozenUntil = 0;
  private readonly connections = new Set<(error: Error) => void>();

  constructor(
    readonly world: World,
    readonly slot: number,
  ) {
    const { random, scheduler } = world;
    this.name = `instance ${slot}`;
    const options = {
      store: faultyStore(this),
      summarizer: faultySummarizer(this),
      clock: this.clock(),
      randomBytes: random.bytes,
      runTask: runOnThisThread,
      workers: random.oneOf(1, 2, 2),
      eventsBetweenSnapshots: random.between(2, 20),
      // The small ones hold a single conversation, and no text.
      cacheBytes: random.oneOf(1 << 24, 1 << 24, 8),
      textCacheBytes: random.oneOf(1 << 24, 1 << 24, 0),
    };
    this.get = wire(options, () => random.oneOf(true, false));
    this.get(EventBus)
      .pipe(ofType(BackgroundFailed))
      .subscribe(({ error }) => {
        if (!hasErrorCode(error, 'store_unavailable', 'not_found')) scheduler.fail(error);
      });
    this.after(random.between(0, 200), () => this.get(Background).onApplicationBootstrap());
  }

  /** A dead process runs nothing, and a frozen one runs it when it wakes. */
  after(ms: number, run: () => unknown) {
    const { scheduler } = this.world;
    scheduler.after(ms, () => {
      if (this.isDead) return undefined;
      return scheduler.now < this.frozenUntil ? this.after(this.frozenUntil - scheduler.now, run) : run();
    });
  }

  /** To its caller, a crash looks like a store that is down: the request may or may not have been recorded. */
  call(
    operation: MemoryOperation,
    fields: Record<string, unknown>,
    caller: { tenant: string; actor: string },
  ): Promise<any> {
    return new Promise((resolve, reject) => {
      this.connections.add(reject);
      this.after(0, () => {
        void this.get(Memory)
          .execute(operation, fields, { caller: { ...caller, scopes } })
          .then(resolve, reject)
          .finally(() => this.connections.delete(reject));
      });
    });
  }

  kill() {
    this.isDead = true;
    for (const reject of this.connections) reject(new TurnlogError('store_unavailable', 'It crashed.'));
  }

  private clock(): Clock {
    const { random, scheduler, conditions } = this.world;
    const skewMs = random.between(-conditions.maxSkewMs, conditions.maxSkewMs);
    return {
      now: () => scheduler.now + skewMs + this.world.clockErrorMs(this.slot),
      sleep: (ms, signal) =>
        new Promise((resolve) => {
          const wake = () => (signal?.removeEventListener('abort', wake), resolve());
          if (signal?.aborted) return resolve();
          signal?.addEventListener('abort', wake);
          // Timers are late, which also spares the run most of its idle polling.
          this.after(ms + random.between(0, ms < 100 ? 200 : 900), wake);
        }),
      every: (ms, tick) => {
        let isStopped = false;
        const wait = () => this.after(ms, () => isStopped || (tick(), wait()));
        wait();
        return () => (isStopped = true);
      },
    };
  }
}
