import { once } from 'node:events';
import { expect, it, onTestFinished, vi } from 'vitest';
import { type Embedder, RateLimited } from '../embedders/embedder.js';
import { BatchEmbedder } from './batch-embedder.js';

const long = `${'Nothing happened. '.repeat(20)}BOOM`;
const batch = ['dog', 'BOOM', long, 'gate'];
const vectorsFor = (texts: readonly string[]) => texts.map(() => [1]);
const isFatal = (texts: readonly string[]) => texts.some((text) => text.includes('BOOM'));

/** Retries as the worker does. It gives the lengths of the vectors, or undefined if it never got any. */
async function retried(embed: Embedder['embed'], beforeTry = () => {}) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const batches = new BatchEmbedder({ name: 'scripted', embed, close() {} });
  for (let tries = 0; tries < 100; tries++) {
    beforeTry();
    const answer = batches.embed(batch, new AbortController().signal).catch(() => undefined);
    await vi.runAllTimersAsync();
    const vectors = await answer;
    if (vectors) return vectors.map(({ length }) => length);
  }
  return undefined;
}

it('leaves out only the piece that always hangs the embedder', async () => {
  const lengths = await retried(async (texts, signal) => {
    if (isFatal(texts)) await once(signal, 'abort');
    signal.throwIfAborted();
    return vectorsFor(texts);
  });
  expect(lengths).toEqual([1, 0, 1, 1]);
});

it('leaves out only the piece that always crashes it', async () => {
  let triesUntilUp = 0;
  const embed: Embedder['embed'] = (texts) => {
    if (triesUntilUp <= 0 && isFatal(texts)) triesUntilUp = 2;
    return triesUntilUp > 0 ? Promise.reject(new Error('Down.')) : Promise.resolve(vectorsFor(texts));
  };
  expect(await retried(embed, () => triesUntilUp--)).toEqual([1, 0, 1, 1]);
});

it.each([0, 1, 2, 3, 4, 5])(
  'gives nothing up to an embedder that dies after %i calls, whatever they are',
  async (most) => {
    let [calls, tries] = [0, 0];
    const embed: Embedder['embed'] = (texts) =>
      tries < 90 && (tries === 1 || calls++ >= most)
        ? Promise.reject(new Error('Down.'))
        : Promise.resolve(vectorsFor(texts));
    expect(await retried(embed, () => ([calls, tries] = [0, tries + 1]))).toEqual([1, 1, 1, 1]);
  },
);

it('neither probes nor splits under a rate limit', async () => {
  const embed = vi.fn<Embedder['embed']>().mockRejectedValue(new RateLimited());
  expect(await retried(embed)).toBeUndefined();
  expect(new Set(embed.mock.calls.map(([texts]) => texts))).toEqual(new Set([batch]));
});
