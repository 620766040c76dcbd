import { expect, it, vi } from 'vitest';
import { chatter } from '../e2e/fixtures.js';
import { startInstance, summarizerThat } from '../faults/fixtures.js';
import { filler, start, topicEmbedder, turn } from '../recall/fixtures.js';
import { freshStore } from '../store/fixtures.js';
import { storeKinds } from '../support/stores.js';

it.each(storeKinds())(
  'a fork of 10,000 turns on $name calls no summarizer, prompts as its source did, and verifies alone',
  { timeout: 300_000 },
  async (kind) => {
    const summarize = vi.fn<() => void>();
    const { chat } = await startInstance(await freshStore(kind), { summarizer: summarizerThat(summarize) });
    const [source, fork] = [chat('source'), chat('fork')];
    const compact = (own: typeof source) =>
      expect
        .poll(() => own.call('compact', { wait: true }), { timeout: 200_000 })
        .toMatchObject({ done: true });
    const promptOf = async (own: typeof source) =>
      JSON.stringify((await own.call('buildContext', { budget: 8000 })).messages).replaceAll(
        /sum_\d+_\d+/g,
        '',
      );
    for (let first = 1; first <= 10_000; first += 500) await source.append(chatter(500, first));
    await compact(source);
    const prompt = await promptOf(source);
    await source.append(chatter(20, 10_001));
    await compact(source);

    expect(summarize).toHaveBeenCalled();
    summarize.mockClear();
    await source.call('forkConversation', { forkId: 'fork', toTurn: 10_000 });
    await source.call('deleteConversation');
    expect(await promptOf(fork)).toBe(prompt);
    await fork.append(chatter(1, 10_001));
    await compact(fork);
    expect(summarize).not.toHaveBeenCalled();
    expect(await fork.call('verify')).toMatchObject({ ok: true });
  },
);

it('a fork embeds only its own messages, and searches by meaning once its source is gone', async () => {
  const embedder = topicEmbedder();
  const memory = await start({ embedder });
  const fork = { conversationId: 'fork' };
  await memory.append([...turn('My old beagle is Rex.'), ...turn('Lorem.'), ...filler(40)]);
  await memory.call('editTurn', { turn: 2, messages: turn('The gate is shut.') });
  await memory.call('redact', { text: 'Rex', reason: 'A name.' });
  await memory.compact();
  embedder.seen.length = 0;

  await memory.call('forkConversation', { forkId: 'fork' });
  await memory.append(turn('The flight is at noon.'), fork);
  await memory.compact(fork);
  expect(embedder.seen).toEqual(['The flight is at noon.', 'Noted.']);
  await memory.call('deleteConversation', {});
  expect(await memory.texts('puppy', fork)).toEqual(['My old beagle is [redacted].']);
  expect(await memory.texts('entrance', fork)).toEqual(['The gate is shut.']);
});
