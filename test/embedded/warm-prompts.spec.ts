import fc from 'fast-check';
import { expect, it } from 'vitest';
import { type ConversationHandle, TurnlogError } from '#client';
import { formats } from '#contracts';
import { assistant, call, chatter, result, summarized, user } from '../e2e/fixtures.js';
import { freshStore, open } from './fixtures.js';

const reason = 'A test.';
const numRuns = process.env.TURNLOG_TEST_WHOLE === '1' ? 200 : 6;

/** `other` is a conversation of the same user. `n` picks a turn, a word or a summary. */
type Change = (chat: ConversationHandle, n: number, other: ConversationHandle) => Promise<unknown>;

const latestTurnOf = async (chat: ConversationHandle) => (await chat.getConversation()).latestTurn;

const changes = {
  say: (chat, n) => chat.appendMessages({ messages: chatter(1, n) }),
  sayAbroad: (chat, n) => chat.appendMessages({ messages: [user(`日本の${n}番 🐝?`), assistant('Ça va.')] }),
  call: (chat, n) => chat.appendMessages({ messages: [call(`c${n % 3}`), result(`c${n % 3}`, `Row ${n}.`)] }),
  edit: async (chat, n) =>
    chat.editTurn({ turn: (await latestTurnOf(chat)) - (n % 3), messages: chatter(1, n) }),
  rewind: async (chat, n) => chat.rewind({ toTurn: (await latestTurnOf(chat)) - 1 - (n % 2) }),
  pin: (chat, n) => chat.addPin({ text: `Seat ${n} is taken.` }),
  summarize: (chat) => chat.compact({ wait: true }),
  repair: async (chat, n) => {
    const { summaries } = await chat.listSummaries();
    return chat.repairSummary({ summaryId: summaries[n % summaries.length]!.summaryId, reason, wait: true });
  },
  eraseTurn: async (chat, n) => chat.redact({ reason, turns: [(await latestTurnOf(chat)) - (n % 3)] }),
  eraseText: (chat, n) => chat.redact({ reason, text: ['records', 'region', 'drawings', 'Seat'][n % 4]! }),
  eraseElsewhere: (_chat, n, other) => other.redact({ reason, text: n % 2 ? 'peanuts' : 'Oslo' }),
} satisfies Record<string, Change>;

const names = Object.keys(changes) as (keyof typeof changes)[];
const steps = fc.record({
  name: fc.oneof(fc.constantFrom(...names), fc.constantFrom(...names.slice(0, 3))),
  n: fc.nat(99),
  isElsewhere: fc.boolean(),
});
const requests = fc.record({
  budget: fc.constantFrom(700, 1500, 100_000),
  format: fc.constantFrom(...formats),
  cacheBreakpoints: fc.boolean(),
  instructions: fc.constantFrom(undefined, 'Be brief.'),
  query: fc.constantFrom(undefined, undefined, 'bees'),
});

it('a prompt that follows others is the one that an instance with no cached text builds and replays', async () => {
  const { database } = await freshStore();
  const warm = await open({ database, background: false });
  const cold = await open({ database, background: false, textCacheBytes: 0 });
  let runs = 0;
  const script = fc.array(steps, { minLength: 14, maxLength: 14 });
  const property = fc.asyncProperty(script, requests, async (acts, request) => {
    const id = `chat-${++runs}`;
    const userMemory = runs % 2 === 0;
    const [chat, same] = [warm.conversation(id), cold.conversation(id)];
    for (const own of [chat, warm.conversation(`${id}-other`)])
      await own.putConversation({ userId: id, settings: { userMemory } });
    const messages = [user('I am allergic to peanuts. I live in Oslo.'), assistant('Noted.')];
    await warm.appendMessages({ conversationId: `${id}-other`, messages });
    await summarized(chat, 17);

    for (const { name, n, isElsewhere } of acts) {
      const writer = isElsewhere ? cold : warm;
      await changes[name](writer.conversation(id), n, writer.conversation(`${id}-other`)).catch((error) => {
        if (!(error instanceof TurnlogError) || error.code === 'internal') throw error;
      });
      const { receipt, ...prompt } = await chat.buildContext(request);
      const replayed = await same.getReceipt({ receiptId: receipt.receiptId! });
      expect([replayed.exact, replayed.messages, replayed.system]).toEqual([
        true,
        prompt.messages,
        prompt.system,
      ]);
      // Which memories a prompt holds depends on the prompts before it, so only the replay is compared.
      if (userMemory) continue;
      const built = await same.buildContext({ ...request, record: false });
      const { receiptId: _, recordedAt: __, ...described } = receipt;
      expect(built).toEqual({ ...prompt, receipt: { ...described, recordedAt: expect.any(String) } });
    }
  });
  await fc.assert(property, { seed: 20_270_102, numRuns });
}, 1_800_000);
