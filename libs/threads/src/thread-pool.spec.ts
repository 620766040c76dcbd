import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import type { Worker } from 'node:worker_threads';
import { expect, it, onTestFinished } from 'vitest';
import { countTokens } from '#messages';
import { ThreadPool } from './thread-pool.js';

const count = (text: string) => ({ name: 'count', input: { kind: 'text', encoding: 'o200k', text } });
const long = 'The crate went to the dock. '.repeat(100_000);

/** A pool with the threads that it has started. */
function watchedPool() {
  const threads: Worker[] = [];
  const note = (thread: Worker) => void threads.push(thread);
  process.on('worker', note);
  onTestFinished(() => void process.off('worker', note));
  return { pool: new ThreadPool(), threads };
}

it('replaces a thread that dies during a task, and answers that task and those that waited', async () => {
  const { pool, threads } = watchedPool();
  await pool.run(count('Hi.'));
  const texts = [long, `${long}a`, `${long}b c`, 'Two words'];
  const answers = Promise.all(texts.map((text) => pool.run(count(text))));
  await threads[0]!.terminate();
  expect(await answers).toEqual(texts.map(countTokens));
  expect(threads.length).toBeGreaterThan(1);
});

it('replaces a thread that dies while it is idle', async () => {
  const { pool, threads } = watchedPool();
  await pool.run(count('Hi.'));
  await threads[0]!.terminate();
  expect(await pool.run(count('Two words'))).toBe(2);
});

it('ends the thread of a long task that is aborted, and rejects with the reason', async () => {
  const { pool, threads } = watchedPool();
  await pool.run(count('Hi.'));
  const exited = once(threads[0]!, 'exit');
  const controller = new AbortController();
  const counting = pool.run(count(long.repeat(30)), controller.signal);
  await setImmediate();
  controller.abort(new Error('stopping'));
  await expect(counting).rejects.toThrow('stopping');
  await exited;
  expect(await pool.run(count('Two words'))).toBe(2);
});

it('keeps a thread free of large tasks', async () => {
  const { pool } = watchedPool();
  const controller = new AbortController();
  let largeAnswers = 0;
  const huge = long.repeat(10);
  const large = Array.from({ length: 8 }, () =>
    pool.run(count(huge), controller.signal).then(() => largeAnswers++),
  );
  await setImmediate();
  expect(await pool.run(count('Two words'))).toBe(2);
  // In one queue, it would have started only after all but one thread's worth of them had ended.
  expect(largeAnswers).toBeLessThan(4);
  controller.abort();
  await Promise.allSettled(large);
});

it('serves callers in their order while all threads are busy', async () => {
  const { pool } = watchedPool();
  const served = Array.from({ length: 7 }, () => 0);
  const callers = served.map(async (_, caller) => {
    while (Math.max(...served) < 200) {
      await pool.run(count('Two words'));
      served[caller]! += 1;
    }
  });
  await Promise.all(callers);
  expect(Math.min(...served)).toBeGreaterThan(20);
});

it('passes on the error of a task that fails every time', async () => {
  await expect(new ThreadPool().run({ name: 'guess', input: 1 })).rejects.toThrow('no task "guess"');
});
