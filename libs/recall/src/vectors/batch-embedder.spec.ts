import { once } from 'node:events';
import { expect, it, onTestFinished, vi } from 'vitest';
import type { Embedder } from '../embedders/embedder.js';
import { BatchEmbedder } from './batch-embedder.js';

it('gives up on an embedder that hangs, and then lets one caller at a time try it', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const embed = vi.fn<Embedder['embed']>(async (_texts, signal) => {
    await once(signal, 'abort');
    throw signal.reason;
  });
  const batches = new BatchEmbedder({ name: 'hanging', embed, close() {} });
  const attempt = () => batches.embed(['text'], new AbortController().signal).catch((error) => error.message);
  const refusal = 'The embedder did not answer within 60 seconds.';

  const first = attempt();
  await vi.runAllTimersAsync();
  expect(await first).toBe(refusal);

  embed.mockResolvedValue([[0.2, -0.8]]);
  const vectors = [Int8Array.of(32, -127)];
  expect(await Promise.all([attempt(), attempt()])).toEqual([vectors, refusal]);
  expect(await Promise.all([attempt(), attempt()])).toEqual([vectors, vectors]);
});

it('waits for an embedder that needs many requests, as long as each is answered', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const embed: Embedder['embed'] = async (_texts, signal, onAnswer) => {
    for (const _ of [1, 2, 3]) {
      await vi.advanceTimersByTimeAsync(50_000);
      signal.throwIfAborted();
      onAnswer?.();
    }
    return [[1]];
  };
  const batches = new BatchEmbedder({ name: 'slow', embed, close() {} });
  expect(await batches.embed(['text'], new AbortController().signal)).toEqual([Int8Array.of(127)]);
});
