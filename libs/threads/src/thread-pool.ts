import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { Piscina } from 'piscina';
import type { TaskCall } from './task.js';

/** How many tasks of one size run at once. One core is left to the event loop, and a thread takes about 70 MB. */
const concurrency = Math.min(3, Math.max(1, availableParallelism() - 1));
/** A task with more characters than this can take seconds, so it waits in a queue apart from the small ones. */
const largeInputLength = 256 * 1024;
const idleMs = 10_000;
/** Stopping a task ends its thread, and starting another costs more than letting a short task finish. */
const abortGraceMs = 250;

interface Started {
  readonly piscina: Piscina<TaskCall>;
  readonly filename: string;
}

/** Worker threads that start with the first task, replace one that crashes, and let an idle process exit. */
export class ThreadPool {
  /** Whether a thread has ever answered, which shows that this process can have threads. */
  hasAnswered = false;
  private started: Started | undefined;
  private readonly queues = { small: pLimit(concurrency), large: pLimit(concurrency) };

  /** A task changes nothing, so one whose thread crashed is simply run again, once. */
  async run(call: TaskCall, signal?: AbortSignal): Promise<unknown> {
    const attempt = (): Promise<unknown> => this.send(call, signal);
    const queue = this.queues[lengthOf(call.input) > largeInputLength ? 'large' : 'small'];
    const output = await queue(() => attempt().catch(attempt));
    this.hasAnswered = true;
    signal?.throwIfAborted();
    return output;
  }

  private async send(call: TaskCall, signal: AbortSignal | undefined): Promise<unknown> {
    signal?.throwIfAborted();
    const { piscina, filename } = (this.started ??= this.start());
    const stopping = new AbortController();
    let grace: NodeJS.Timeout | undefined;
    const stopSoon = (): void => void (grace = setTimeout(() => stopping.abort(), abortGraceMs));
    signal?.addEventListener('abort', stopSoon);
    try {
      return await piscina.run(call, { filename, signal: stopping.signal });
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    } finally {
      clearTimeout(grace);
      signal?.removeEventListener('abort', stopSoon);
    }
  }

  /** The threads' files are found by the package's name, which also works where an app has bundled this one. */
  private start(): Started {
    const require = createRequire(createRequire(import.meta.url).resolve('turnlog/package.json'));
    const filename = require.resolve('#thread-entry');
    const library = require('piscina') as { Piscina: typeof Piscina };
    const piscina = new library.Piscina<TaskCall>({
      // Piscina replaces only the threads of its minimum.
      minThreads: 1,
      maxThreads: 2 * concurrency,
      idleTimeout: idleMs,
      // Otherwise a task that waits for a thread to start can go to the back of Piscina's own queue.
      stricterFIFO: true,
      // V8's default would add 40 MB to each thread.
      resourceLimits: { maxYoungGenerationSizeMb: 6 },
      // The app's own flags, such as `--input-type` or `--import`, are not meant for these threads.
      execArgv: [],
      // A thread that waits in `Atomics.wait` never collects its garbage.
      atomics: 'disabled',
      recordTiming: false,
    });
    // This reports the crash of a thread that had no task.
    piscina.on('error', () => {});
    piscina.on('workerDestroy', () => setImmediate(() => this.discardIfEmpty(piscina)));
    return { piscina, filename };
  }

  /** Piscina stops replacing threads once one has died while starting, and its queue would then wait for ever. */
  private discardIfEmpty(piscina: Piscina<TaskCall>): void {
    if (this.started?.piscina !== piscina || piscina.threads.length > 0) return;
    this.started = undefined;
    piscina.destroy().catch(() => {});
  }
}

/** The characters of all strings in plain data. */
function lengthOf(value: unknown): number {
  if (typeof value === 'string') return value.length;
  if (typeof value !== 'object' || value === null) return 0;
  return Object.values(value).reduce((length: number, inner) => length + lengthOf(inner), 0);
}
