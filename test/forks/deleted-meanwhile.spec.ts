// An erasure that meets a conversation's deletion is acknowledged only once no key opens the text.
import { expect, it, vi } from 'vitest';
import { AgentTools } from '#client';
import { TurnlogError } from '#contracts';
import type { Stream } from '#store';
import { openedPagesOf } from '../../libs/memory/src/core/log/read-stream.js';
import { assistant, call, chatter, result, user } from '../e2e/fixtures.js';
import { startInstance } from '../faults/fixtures.js';
import { freshStore } from '../store/fixtures.js';
import { sqlite } from '../support/stores.js';
import { reason, secret } from './fixtures.js';

const down = new TurnlogError('store_unavailable', 'Down.');
const told = [user(`My code is ${secret}.`), assistant('Noted.')];

/** An instance with no background work, since the projector would finish a deletion. Ana's `source` has the secret. */
async function start() {
  const store = await freshStore(sqlite);
  const instance = await startInstance(store, { workers: 0 });
  await instance.chat('source').append(told, { userId: 'ana' });
  const streamOf = async (id: string) => (await store.directory.find('default', id))!.events;
  const opens = async (stream: Stream) => {
    for await (const page of openedPagesOf(store, stream, Infinity))
      if (page.some(({ opened }) => opened?.plain.includes(secret))) return true;
    return false;
  };
  return {
    store,
    instance,
    streamOf,
    opens,
    fork: async (from: string, forkId: string) => {
      await instance.chat(from).call('forkConversation', { forkId });
      return streamOf(forkId);
    },
    cutDeletionShort: async (id: string) => {
      const stream = await streamOf(id);
      vi.spyOn(store.keys, 'destroy').mockRejectedValueOnce(down);
      await expect(instance.chat(id).call('deleteConversation')).rejects.toThrow('Down.');
      expect(await opens(stream)).toBe(true);
    },
  };
}

/** Runs something once, between a call of a store's method that passes the test and its answer. */
function after(part: object, method: string, run: () => Promise<unknown>, test = (..._args: any[]) => true) {
  const methods = part as Record<string, (...args: unknown[]) => Promise<unknown>>;
  const original = methods[method]!.bind(part);
  const spy = vi.spyOn(methods, method).mockImplementation(async (...args) => {
    const answer = await original(...args);
    if (test(...args)) {
      spy.mockRestore();
      await run();
    }
    return answer;
  });
}

it('a redaction completes the deletion of a fork', async () => {
  const { instance, fork, cutDeletionShort, opens } = await start();
  const doomed = await fork('source', 'doomed');
  await cutDeletionShort('doomed');
  await instance.chat('source').call('redact', { text: secret, reason });
  expect(await opens(doomed)).toBe(false);
});

it("a user's redaction completes the deletion of a conversation that it has listed", async () => {
  const { store, instance, streamOf, cutDeletionShort, opens } = await start();
  const source = await streamOf('source');
  after(store.projections, 'conversations', () => cutDeletionShort('source'));
  await instance.call('redactUser', { userId: 'ana', text: secret, reason });
  expect(await opens(source)).toBe(false);
});

it('a redaction completes the deletion of a fork that it has begun to read', async () => {
  const { store, instance, fork, cutDeletionShort, opens } = await start();
  const doomed = await fork('source', 'doomed');
  const other = await startInstance(store, { workers: 0 });
  const isDoomed = (stream: Stream) => stream.id === doomed.id;
  after(store.log, 'readEach', () => cutDeletionShort('doomed'), isDoomed);
  await other.chat('source').call('redact', { text: secret, reason });
  await expect(instance.chat('doomed').call('listTurns')).rejects.toMatchObject({ code: 'not_found' });
  expect(await opens(doomed)).toBe(false);
});

it("a user's erasure completes the deletion of a fork that it did not list", async () => {
  const { store, instance, fork, cutDeletionShort, opens } = await start();
  let late: Stream;
  after(store.projections, 'conversations', async () => {
    late = await fork('source', 'late');
    const isLate = (stream: Stream) => stream.id === late.id;
    after(store.log, 'readLast', () => cutDeletionShort('late'), isLate);
  });
  expect(await instance.call('deleteUser', { userId: 'ana' })).toMatchObject({ status: 'succeeded' });
  expect(await opens(late!)).toBe(false);
});

it('a redaction reaches the fork of a fork that is deleted after the family was listed', async () => {
  const { store, instance, fork, streamOf, opens } = await start();
  await fork('source', 'between');
  const forkAndDelete = async () => {
    await fork('between', 'last');
    await instance.chat('between').call('deleteConversation');
  };
  after(store.records, 'list', forkAndDelete, (kind) => kind.startsWith('family'));
  await instance.chat('source').call('redact', { text: secret, reason });
  expect(await opens(await streamOf('last'))).toBe(false);
});

it('a redaction of turns reaches their quotes in a conversation that is being deleted, and in its new fork', async () => {
  const { store, instance, fork, streamOf, cutDeletionShort, opens } = await start();
  const client: any = new Proxy({}, { get: (_, name: any) => (fields: any) => instance.call(name, fields) });
  const tools = new AgentTools(client, { userId: 'ana' });
  const { text } = await tools.run('memory_read', { conversationId: 'source', turn: 1 });
  await instance.chat('quoting').append([user('Look.'), call('c1'), result('c1', text)], { userId: 'ana' });
  const quoting = await streamOf('quoting');
  after(store.projections, 'conversations', async () => {
    await fork('quoting', 'late');
    await cutDeletionShort('quoting');
  });
  await instance.chat('source').call('redact', { turns: [1], reason });
  expect([await opens(quoting), await opens(await streamOf('late'))]).toEqual([false, false]);
});

it("a user's redaction reaches a conversation whose deletion has destroyed only the key of its user's id", async () => {
  const { store, instance, streamOf, cutDeletionShort, opens } = await start();
  await instance.chat('unlisted').append([...chatter(1), ...told], { userId: 'ana' });
  const unlisted = await streamOf('unlisted');
  after(store.log, 'follow', async () => {
    await cutDeletionShort('unlisted');
    await store.keys.destroy(unlisted, [1, 2]);
    expect(await opens(unlisted)).toBe(true);
  });
  await instance.call('redactUser', { userId: 'ana', text: secret, reason });
  expect(await opens(unlisted)).toBe(false);
});

it("a memory that is added while its user is erased begins the user's log anew", async () => {
  const { store, instance } = await start();
  await instance.call('addMemory', { userId: 'ana', text: 'I am vegan.' });
  const other = await startInstance(store, { workers: 0 });
  const append = store.log.append.bind(store.log);
  vi.spyOn(store.log, 'append').mockImplementationOnce(async (...args) => {
    expect(await other.call('deleteUser', { userId: 'ana' })).toMatchObject({ status: 'succeeded' });
    return append(...args);
  });
  await instance.call('addMemory', { userId: 'ana', text: 'I have a cat.' });
  expect(await other.call('listMemories', { userId: 'ana' })).toMatchObject({
    memories: [{ text: 'I have a cat.' }],
  });
});

it("a memory that was stored without an answer does not come back after its user's erasure", async () => {
  const { store, instance } = await start();
  await instance.call('addMemory', { userId: 'ana', text: 'I am vegan.' });
  const other = await startInstance(store, { workers: 0 });
  after(store.log, 'append', async () => {
    await other.call('deleteUser', { userId: 'ana' });
    await instance.call('listMemories', { userId: 'ana' });
    throw new TurnlogError('store_unavailable', 'The answer was lost.');
  });
  await expect(instance.call('addMemory', { userId: 'ana', text: 'I have a cat.' })).rejects.toMatchObject({
    code: 'store_unavailable',
  });
  expect(await other.call('listMemories', { userId: 'ana' })).toMatchObject({ memories: [] });
});

it('a redaction writes nothing for the forks whose deletion is complete', async () => {
  const { store, instance, fork, streamOf } = await start();
  await fork('source', 'gone');
  await instance.chat('gone').call('deleteConversation');
  const destroy = vi.spyOn(store.keys, 'destroy');
  await instance.chat('source').call('redact', { text: secret, reason });
  expect(new Set(destroy.mock.calls.map(([{ id }]) => id))).toEqual(new Set([(await streamOf('source')).id]));
});

it.each([
  ['source', 'kept', 2],
  ['source', 'deleted', 2],
  ['between', 'kept', 3],
  ['between', 'deleted', 3],
])('a redaction ends though %s is forked after each list, and the fork is %s', async (from, fate, lists) => {
  const { store, instance, fork, opens } = await start();
  const forks = [await fork('source', 'between')];
  const forkAfterNextList = () =>
    after(store.records, 'list', async () => {
      const forkId = `fork-${forks.length}`;
      forks.push(await fork(from, forkId));
      if (fate === 'deleted') await instance.chat(forkId).call('deleteConversation');
      forkAfterNextList();
    });
  forkAfterNextList();
  await instance.chat('source').call('redact', { text: secret, reason });
  expect(await Promise.all(forks.map(opens))).toEqual(Array(1 + lists).fill(false));
});
