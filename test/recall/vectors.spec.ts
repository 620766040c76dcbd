import { once } from 'node:events';
import { describe, expect, it, vi } from 'vitest';
import { filler, start, topicEmbedder, turn } from './fixtures.js';

const history = [...turn('My beagle is called Rex.'), ...filler(100), ...turn('The flight is at noon.')];

async function embedded() {
  const embedder = topicEmbedder();
  const memory = await start({ embedder });
  await memory.append(history);
  expect((await memory.compact()).done).toBe(true);
  return { embedder, memory };
}

describe('with an embedder', () => {
  it('finds by meaning, in a search and for a prompt', async () => {
    const { memory } = await embedded();
    expect(await memory.search('puppy')).toEqual({ hits: [expect.objectContaining({ turn: 1 })] });
    const { receipt } = await memory.call('buildContext', { budget: 400, query: 'puppy' });
    expect(receipt.parts).toContainEqual(expect.objectContaining({ kind: 'recalled', firstTurn: 1 }));
    expect(receipt.adjustments).not.toContainEqual(expect.objectContaining({ kind: 'recall_degraded' }));
  });

  it('puts first what both keywords and vectors find, and finds a message that has no vector yet', async () => {
    const { memory } = await embedded();
    await memory.append(turn('A dog barked.'));
    await memory.compact();
    await memory.append(turn('Sam is called Sammy.'));
    expect(await memory.texts('What is the puppy called?')).toEqual([
      'My beagle is called Rex.',
      'Sam is called Sammy.',
      'A dog barked.',
    ]);
  });

  it('finds the meaning of a later piece of a long message', async () => {
    const { memory } = await embedded();
    await memory.append(turn(`${'Nothing happened. '.repeat(200)}Then the door opened.`));
    await memory.compact();
    expect((await memory.search('entrance')).hits).toEqual([expect.objectContaining({ turn: 103 })]);
  });

  it('embeds a message once for each model, whichever instance asks', async () => {
    const { memory, embedder } = await embedded();
    expect(embedder.seen).toHaveLength(history.length);
    for (const [name, count] of [
      ['topics', 0],
      ['another', history.length],
    ] as const) {
      const later = topicEmbedder(name);
      const restarted = await start({ embedder: later }, memory.options);
      await restarted.compact();
      expect(later.seen).toHaveLength(count);
      expect(await restarted.texts('plane')).toEqual(['The flight is at noon.']);
    }
  });

  it('falls back to keywords while it is down, says so, and catches up later', async () => {
    const { memory, embedder } = await embedded();
    embedder.before = () => Promise.reject(new Error('down'));
    await memory.append(turn('Use the side door.'));
    expect((await memory.compact()).done).toBe(false);
    expect(await memory.search('beagle')).toEqual({
      hits: [expect.objectContaining({ turn: 1 })],
      degraded: true,
    });
    const { messages, receipt } = await memory.call('buildContext', { budget: 400, query: 'beagle' });
    expect(JSON.stringify(messages)).toContain('Rex');
    expect(receipt.adjustments).toContainEqual(expect.objectContaining({ kind: 'recall_degraded' }));

    embedder.before = async () => {};
    expect((await memory.compact()).done).toBe(true);
    expect(await memory.search('entrance')).toEqual({ hits: [expect.objectContaining({ turn: 103 })] });
  });

  it('waits only once for an embedder that hangs, and returns to it when it answers', async () => {
    const { memory, embedder } = await embedded();
    const waiting = new Set<AbortSignal>();
    embedder.before = async (_, signal) => {
      waiting.add(signal);
      await once(signal, 'abort');
      waiting.delete(signal);
      signal.throwIfAborted();
    };
    for (const _ of [1, 2, 3]) expect(await memory.search('beagle')).toMatchObject({ degraded: true });
    expect(waiting.size).toBe(1);

    embedder.before = async () => {};
    await vi.waitFor(async () => expect(await memory.texts('puppy')).toHaveLength(1), { timeout: 20_000 });
  });
});
