import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import type { ConversationHandle } from '#client';
import { assistant, chatter, faultyChain, promptText, storedMessages, user } from '../e2e/fixtures.js';
import { postgresKinds } from '../support/stores.js';
import { Cluster } from './cluster.js';

const patiently = { timeout: 90_000, interval: 50 };

describe.each(postgresKinds())('three instances on $name', () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await Cluster.start();
  });
  afterAll(() => cluster?.close());

  it('pay for one model call for each summary', async () => {
    const ids = ['a', 'b', 'c', 'd'];
    await Promise.all(
      ids.map(async (id) => {
        await cluster.anywhere(id, (chat) =>
          chat.putConversation({ settings: { leafTurns: 4, rollUpInputs: 2 } }),
        );
        for (let turn = 1; turn <= 17; turn++) {
          await cluster.anywhere(id, (chat) => chat.appendMessages({ messages: chatter(1, turn) }));
        }
      }),
    );
    const chats = ids.flatMap((id) => cluster.everywhere(id));
    for (const { summaries, done } of await Promise.all(chats.map((chat) => chat.compact({ wait: true })))) {
      expect([done, summaries.map(({ summaryRevision }) => summaryRevision)]).toEqual([
        true,
        Array(7).fill(1),
      ]);
    }
    expect(cluster.model.calls).toHaveLength(7 * ids.length);
  });

  it('send no summary that another has invalidated, and no text that another has erased', async () => {
    const chats = cluster.everywhere('shared');
    const chain = await faultyChain(chats[0]);
    const codes = chats.map((_, index) => `QX-55x${index}`);
    await chats[0].appendMessages({ messages: [user(`The codes are ${codes.join(', ')}.`)] });
    const prompts = () => Promise.all(chats.map((chat) => promptText(chat)));
    const expectGoneAfter = async (text: string, change: () => Promise<unknown>) => {
      // Every instance now has it in its cache.
      for (const prompt of await prompts()) expect(prompt).toContain(text);
      await change();
      for (const prompt of await prompts()) expect(prompt).not.toContain(text);
    };

    for (const [index, chat] of chats.entries()) {
      const { summaryId } = chain[2 - index];
      await expectGoneAfter(summaryId, () => chat.invalidateSummary({ summaryId, reason: 'It is wrong.' }));
      await expectGoneAfter(codes[index], () =>
        chat.redact({ text: codes[index], reason: 'The user asked.' }),
      );
    }
    await chats[1].deleteConversation();
    for (const chat of chats) await expect(promptText(chat)).rejects.toMatchObject({ code: 'not_found' });
  });

  it('answer store_unavailable and are not ready while the database is down, then resume', async () => {
    const append = (chat: ConversationHandle, text: string) =>
      chat.appendMessages({ messages: [user(text)] });
    const readiness = () =>
      Promise.all(
        cluster.servers.map(async (server) => (await server.request('GET', '/health/ready')).status),
      );
    const chats = cluster.everywhere('outage');
    for (const chat of chats) await append(chat, 'Before.');

    await cluster.database('stop');
    for (const chat of chats) {
      await expect(append(chat, 'During.')).rejects.toMatchObject({ code: 'store_unavailable' });
      await expect(promptText(chat)).rejects.toMatchObject({ code: 'store_unavailable' });
    }
    expect(await readiness()).toEqual([503, 503, 503]);

    await cluster.database('start');
    await expect.poll(readiness, patiently).toEqual([200, 200, 200]);
    for (const chat of chats) await append(chat, 'After.');
    expect(await storedMessages(chats[0])).toEqual(
      ['Before.', 'After.'].flatMap((text) => Array(3).fill(user(text))),
    );
  });

  it('keep each acknowledged append once and in order, while they are killed and the database restarts', async () => {
    // Each of 32 writers appends to a conversation that all share, and to one of its own.
    const names = Array.from({ length: 32 }, (_, index) => `w${index}`);
    const writers = names.flatMap((name) =>
      ['crowded', name].map((conversationId) => ({ name, conversationId, turns: [] as number[] })),
    );
    const pair = (name: string, number: number) => [
      user(`${name} ${number}`),
      assistant(`${name} ${number}`),
    ];
    const append = async ({ name, conversationId, turns }: (typeof writers)[number]) => {
      const request = { messages: pair(name, turns.length), idempotencyKey: `${name} ${turns.length}` };
      turns.push((await cluster.anywhere(conversationId, (chat) => chat.appendMessages(request))).lastTurn);
    };
    let isOver = false;
    const writing = Promise.all(
      names.map(async (name) => {
        while (!isOver) await Promise.all(writers.filter((writer) => writer.name === name).map(append));
      }),
    );
    const everyoneWrites = () => {
      const before = writers.map(({ turns }) => turns.length);
      const hasWritten = () => writers.every(({ turns }, index) => turns.length > before[index]);
      return Promise.race([writing, vi.waitUntil(hasWritten, patiently)]);
    };

    try {
      const [first, second] = cluster.servers;
      await everyoneWrites();
      await first.stop('SIGKILL');
      await everyoneWrites();
      await cluster.database('restart');
      await Promise.all([first.restart(), everyoneWrites()]);
      await second.stop('SIGKILL');
      await everyoneWrites();
    } finally {
      isOver = true;
    }
    await writing;

    for (const conversationId of new Set(writers.map((writer) => writer.conversationId))) {
      const expected: object[][] = [];
      for (const { name, turns } of writers.filter((writer) => writer.conversationId === conversationId)) {
        expect(turns).toEqual(turns.toSorted((a, b) => a - b));
        turns.forEach(
          (turn, number) => (expected[turn - 1] = [...(expected[turn - 1] ?? []), ...pair(name, number)]),
        );
      }
      const [chat] = cluster.everywhere(conversationId);
      expect(await storedMessages(chat)).toEqual(expected.flat());
      expect((await chat.verify()).ok).toBe(true);
    }
  });
});
