import { type Pool, runOnThisThread, type RunTask } from './task.js';
import { ThreadPool } from './thread-pool.js';

/** Like the event loop, the threads are shared by all of Turnlog in a process. */
const pools: Record<Pool, ThreadPool> = { requests: new ThreadPool(), background: new ThreadPool() };
let hasThreads = true;

/** Where threads cannot start, as under Node's permission model, tasks run on the event loop instead. */
export const runOnThread: RunTask = async (task, input, signal) => {
  if (!hasThreads) return runOnThisThread(task, input, signal);
  try {
    return (await pools[task.pool].run({ name: task.name, input }, signal)) as never;
  } catch (error) {
    if (Object.values(pools).some((pool) => pool.hasAnswered)) throw error;
    // If the task fails here too, or was aborted, the threads are not to blame.
    const output = await runOnThisThread(task, input, signal);
    if (hasThreads)
      process.emitWarning('Turnlog cannot start worker threads, so long texts will block the event loop.', {
        detail: String(error),
      });
    hasThreads = false;
    return output;
  }
};
