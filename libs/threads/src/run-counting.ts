import { type CountJob, doCountJob, TokenCounts } from '#messages';
import { giveWay } from '#pacing';
import { runOnThread } from './run-on-thread.js';
import type { Task } from './task.js';

export const countTask: Task<CountJob, number> = { name: 'count', pool: 'requests', run: doCountJob };

/**
 * Runs synchronous work that may count the tokens of much text, without holding the event loop. It may run the work
 * more than once: see `TokenCounts`.
 */
export function runCounting<Result>(work: () => Result, counts = new TokenCounts()): Promise<Result> {
  return counts.run(work, { pause: giveWay, countElsewhere: (job) => runOnThread(countTask, job) });
}
