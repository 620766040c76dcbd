import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import type { Piscina } from 'piscina';
import type { Pool, RunTask, TaskCall } from './task.js';

/** One core is left to the event loop. With two threads, one huge task does not hold up all the others. */
const maxThreads = Math.min(4, Math.max(2, availableParallelism() - 1));
const idleMs = 10_000;
/** Stopping a task ends its thread, and starting another costs more than letting a short task finish. */
const abortGraceMs = 250;

/** Worker threads that start with the first task, replace one that crashes, and let an idle process exit. */
export class ThreadPool {
  private started: { piscina: Piscina<TaskCall>; filename: string } | undefined;

  /** A task changes nothing, so one whose thread crashed is simply run again, once. */
  async run(call: TaskCall, signal?: AbortSignal): Promise<unknown> {
    const attempt = async (): Promise<unknown> => {
      signal?.throwIfAborted();
      return this.send(call, signal);
    };
    const output = await attempt().catch(attempt);
    signal?.throwIfAborted();
    return output;
  }

  private async send(call: TaskCall, signal: AbortSignal | undefined): Promise<unknown> {
    const { piscina, filename } = (this.started ??= start());
    const stopping = new AbortController();
    let grace: NodeJS.Timeout | undefined;
    const stopSoon = (): void => void (grace = setTimeout(() => stopping.abort(), abortGraceMs));
    signal?.addEventListener('abort', stopSoon);
    try {
      return await piscina.run(call, { filename, signal: stopping.signal });
    } finally {
      clearTimeout(grace);
      signal?.removeEventListener('abort', stopSoon);
    }
  }
}

/** The threads' files are found by the package's name, which also works where an app has bundled this one. */
function start(): { piscina: Piscina<TaskCall>; filename: string } {
  const require = createRequire(createRequire(import.meta.url).resolve('turnlog/package.json'));
  const filename = require.resolve('#thread-entry');
  const library = require('piscina') as { Piscina: typeof Piscina };
  const piscina = new library.Piscina<TaskCall>({
    // Piscina replaces only the threads of its minimum. With none, a queue could outlive its last thread.
    minThreads: 1,
    maxThreads,
    idleTimeout: idleMs,
    // The app's own flags, such as `--input-type` or `--import`, are not meant for these threads.
    execArgv: [],
    // A thread that waits in `Atomics.wait` never collects its garbage.
    atomics: 'disabled',
    recordTiming: false,
  });
  // An idle thread has crashed. It held no work, and has been replaced.
  piscina.on('error', () => {});
  return { piscina, filename };
}

const pools: Record<Pool, ThreadPool> = { requests: new ThreadPool(), background: new ThreadPool() };

/** Like the event loop, the threads are shared by all of Turnlog in a process. */
export const runOnThread: RunTask = ({ name, pool }, input, signal) =>
  pools[pool].run({ name, input }, signal) as Promise<never>;
