import { describe, expect, it, vi } from 'vitest';
import { defaultTenant } from '#memory';
import type { Store } from '#store';
import { hashOf } from '../../libs/memory/src/core/log/chain.js';
import { assistant, call, chatter, result, user } from '../e2e/fixtures.js';
import { startInstance } from '../faults/fixtures.js';
import { freshStore } from '../store/fixtures.js';
import { sqlite } from '../support/stores.js';

const secret = 'Zq7xK4';
const redaction = { reason: 'The user asked.', turns: [1] };

/** The first release wrote the same headers, without `chars` and `mayQuote`. */
function writeAsFirstRelease({ log }: Store) {
  const append = log.append.bind(log);
  return vi.spyOn(log, 'append').mockImplementation(async (stream, expected, events) => {
    let previous = (await log.readLast(stream))?.hash;
    const older = events.map((event) => {
      const header = Buffer.from(event.header.toString().replaceAll(/,"chars":\d+|,"mayQuote":true/g, ''));
      previous = previous ? hashOf(previous, { ...event, header }) : event.hash;
      return { ...event, header, hash: previous };
    });
    return append(stream, expected, older);
  });
}

const uiPart = {
  type: 'dynamic-tool',
  toolCallId: 'u',
  toolName: 'read',
  state: 'output-available',
  input: {},
};

/** Conversations `told` and `asked` of one user, as a new instance finds them. Each quotes turn 1 of `told` five times. */
async function coldConversations({ isOlder }: { isOlder: boolean }) {
  const store = await freshStore(sqlite);
  const before = await startInstance(store, { workers: 0 });
  const olderWrites = isOlder ? writeAsFirstRelease(store) : undefined;
  const { messageIds } = await before.chat('told').append([user(`The code is ${secret}.`)]);
  const quote = JSON.stringify({ messages: [{ turn: 1, messageId: messageIds[0], text: secret }] });
  for (const chat of [before.chat('told'), before.chat('asked')]) {
    await chat.configure({ autoSummarize: false });
    await chat.append(chatter(2, 300), { userId: 'ann' });
    await chat.append([user('Chat?'), call('a'), result('a', quote), assistant(`Pasted: ${quote}`)]);
    await chat.append([user('UI?'), { role: 'assistant', parts: [{ ...uiPart, output: quote }] }], {
      format: 'ai-sdk',
    });
    await chat.append([user('Hosted?'), { type: 'mcp_call', id: 'm', name: 'read', output: quote }], {
      format: 'openai-responses',
    });
    const { lastTurn } = await chat.append([user('Edited?'), call('b'), result('b', quote)]);
    await chat.call('editTurn', { turn: lastTurn, messages: [user('Never mind.')] });
  }
  olderWrites?.mockRestore();
  await before.stop();
  // The snapshots were made from the events as they were proposed.
  for (const id of ['told', 'asked'])
    await store.snapshots.drop((await store.directory.find(defaultTenant, id))!.events);
  const { chat } = await startInstance(store, { workers: 0 });
  const reads = vi.spyOn(store.log, 'readEach');
  return {
    chat,
    /** How many events of the conversation have been fetched with their text. */
    opened: async (conversationId: string) => {
      const { events } = (await store.directory.find(defaultTenant, conversationId))!;
      return reads.mock.calls.flatMap(([{ id }, revisions]) => (id === events.id ? revisions : [])).length;
    },
    /** The stored versions of messages that still hold the secret. */
    left: async (conversationId: string) => {
      const texts: string[] = [];
      for (let cursor: string | undefined, isFirst = true; isFirst || cursor; isFirst = false) {
        const page = await chat(conversationId).call('listEvents', { cursor });
        texts.push(...page.events.map((event: object) => JSON.stringify(event)));
        cursor = page.nextCursor;
      }
      return texts.filter((text) => text.includes(secret));
    },
  };
}

async function expireFirstTurn({ chat }: Awaited<ReturnType<typeof coldConversations>>) {
  const { lastTurn } = await chat('told').call('getConversation');
  await chat('told').configure({ retention: { maxTurns: lastTurn - 1 } });
  await chat('told').call('compact', { wait: true });
}

describe('in cold conversations of 600 messages', () => {
  it('an expiry opens only the messages that may hold a quote', async () => {
    const cold = await coldConversations({ isOlder: false });
    await expireFirstTurn(cold);
    expect(await cold.opened('told')).toBeLessThan(30);
    expect(await cold.left('told')).toEqual([]);
  });

  it('a redaction opens only the messages that may hold a quote', async () => {
    const { chat, opened, left } = await coldConversations({ isOlder: false });
    await chat('told').call('redact', redaction);
    expect(await opened('told')).toBeLessThan(30);
    expect(await opened('asked')).toBeLessThan(30);
    expect([await left('told'), await left('asked')]).toEqual([[], []]);
  });
});

describe('where the headers do not say which messages may hold a quote', () => {
  const onlyPasted = [expect.stringContaining('Pasted')];

  it('an expiry opens only those that can hold a call or a result', async () => {
    const cold = await coldConversations({ isOlder: true });
    await expireFirstTurn(cold);
    expect(await cold.opened('told')).toBeLessThan(30);
    expect(await cold.left('told')).toEqual(onlyPasted);
  });

  it('a redaction does the same in other conversations, and reads all of its own', async () => {
    const { chat, opened, left } = await coldConversations({ isOlder: true });
    await chat('told').call('redact', redaction);
    expect(await opened('asked')).toBeLessThan(30);
    expect([await left('told'), await left('asked')]).toEqual([[], onlyPasted]);
  });
});
