import { setTimeout as sleep } from 'node:timers/promises';
import { defaultLimits, type Limits } from '#contracts';
import { builtInModels, type ModelTable } from '#messages';
import type { Embedder } from '#recall';
import type { Store } from '#store';
import type { Summarizer } from '#summarizer';
import { runOnThread, type RunTask } from '#threads';
import { pooledRandomBytes } from './random-pool.js';

/** The clock, the random bytes and the threads are injected, so that a simulation can replay a run exactly. */
export interface Clock {
  /** Can jump either way, so a wait is measured with the timers below. */
  now(): number;
  /** Resolves early, and never rejects, when the signal aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
  /** Returns the function that stops the timer. */
  every(ms: number, tick: () => void): () => void;
}

/** Without `keepsProcessAlive`, a process that has nothing else to do exits in the middle of a sleep. */
export function systemClock({ keepsProcessAlive }: { keepsProcessAlive: boolean }): Clock {
  return {
    now: () => Date.now(),
    sleep: (ms, signal) => sleep(ms, undefined, { signal, ref: keepsProcessAlive }).catch(() => undefined),
    every(ms, tick) {
      const timer = setInterval(tick, ms);
      if (!keepsProcessAlive) timer.unref();
      return () => clearInterval(timer);
    },
  };
}

export type MemoryOptions = Pick<Ports, 'store' | 'summarizer'> & Partial<Omit<Ports, 'stopping'>>;

/** All that the handlers need from outside. */
export class Ports {
  readonly store: Store;
  readonly summarizer: Summarizer;
  readonly embedder?: Embedder;
  readonly limits: Limits;
  readonly models: ModelTable;
  /** For the states of conversations and their search indexes. Each cache names its share of it. */
  readonly cacheBytes: number;
  /** For plain text. With 0, each request decrypts the text that it needs. */
  readonly textCacheBytes: number;
  /** The slots in each lane of background work. With 0, work is done only for a caller who waits. */
  readonly workers: number;
  /** No loops run: the workers start only in `Background.runDue`. */
  readonly worksOnDemand: boolean;
  /** `EventsCommitted` names its conversation, which may cost a commit one more read. */
  readonly namesCommits: boolean;
  /** Given by a host whose process must be able to exit: whether its app has made no call of late. */
  readonly isAppIdle?: () => boolean;
  readonly eventsBetweenSnapshots: number;
  readonly clock: Clock;
  readonly randomBytes: (length: number) => Buffer;
  readonly runTask: RunTask;
  /** Aborts at shutdown, which ends background work and the calls that wait or follow. */
  readonly stopping = new AbortController();

  constructor(options: MemoryOptions) {
    this.store = options.store;
    this.summarizer = options.summarizer;
    this.embedder = options.embedder;
    this.limits = options.limits ?? defaultLimits;
    this.models = options.models ?? builtInModels;
    this.cacheBytes = options.cacheBytes ?? 96 * 1024 * 1024;
    this.textCacheBytes = options.textCacheBytes ?? 24 * 1024 * 1024;
    this.workers = options.workers ?? 8;
    this.worksOnDemand = options.worksOnDemand ?? false;
    this.namesCommits = options.namesCommits ?? false;
    this.isAppIdle = options.isAppIdle;
    this.eventsBetweenSnapshots = options.eventsBetweenSnapshots ?? 256;
    this.clock = options.clock ?? systemClock({ keepsProcessAlive: true });
    this.randomBytes = options.randomBytes ?? pooledRandomBytes();
    this.runTask = options.runTask ?? runOnThread;
  }
}
