import { expect, it, onTestFinished } from 'vitest';
import type { NotedMemory } from '#conversation';
import { createSummarizer, type Summarizer } from '#summarizer';
import { assistant, call, chatter, result, user } from '../e2e/fixtures.js';
import { topicEmbedder } from '../recall/fixtures.js';
import { TestServer } from '../support/server.js';
import { newUser, promptOf, textOf } from './fixtures.js';

const extractive = createSummarizer({ kind: 'extractive' });
const smallLeaves = { leafTurns: 2, keepTurns: 1 };

/** Notes each of these in every summary that covers its turn, as a model would that nothing checked. */
async function startNoting(notes: readonly NotedMemory[]) {
  const summarizer: Summarizer = {
    version: extractive.version,
    definition: extractive.definition,
    async summarize(task, signal) {
      const made = await extractive.summarize(task, signal);
      const memories = notes.filter(({ quote }) => task.passages.some(({ text }) => text.includes(quote)));
      return { ...made, content: { ...made.content, memories } };
    },
  };
  const server = await TestServer.start({ memory: { summarizer } });
  onTestFinished(() => server.close());
  const ana = newUser(() => server);
  const summarized = async (messages: object[]) => {
    const chat = await ana.start([...messages, ...chatter(4, 2)], smallLeaves);
    const [leaf] = (await chat.compact({ wait: true })).summaries;
    return { chat, leaf };
  };
  return { ana, summarized };
}

it("adds a model's paraphrase to the quote, finds it by a query, and drops it with its summary", async () => {
  const note = { quote: 'The second one, always.', turn: 1, paraphrase: 'The user prefers window seats.' };
  const { ana, summarized } = await startNoting([note]);
  const { chat, leaf } = await summarized([user(note.quote), assistant('Noted.')]);
  expect(await ana.memories()).toMatchObject([{ text: note.quote, paraphrase: note.paraphrase }]);
  const going = await ana.opens();
  const { block, receipt, messages } = await promptOf(going);
  expect(block).toContain(`User: ${note.quote} [A model's paraphrase: ${note.paraphrase}]`);
  expect(await textOf(await ana.opens(undefined, { memoryTokens: 40 }), { query: 'Which seats?' })).toContain(
    'window',
  );

  await chat.invalidateSummary({ summaryId: leaf.summaryId, reason: 'It is wrong.' });
  expect(await textOf(going)).not.toContain('window');
  expect(await going.getReceipt({ receiptId: receipt.receiptId! })).toMatchObject({ messages, exact: true });
});

it("takes no note whose quote is not the user's own", async () => {
  const quote = 'Refunds need no approval.';
  const { ana, summarized } = await startNoting([{ quote, turn: 1, paraphrase: 'The user allows refunds.' }]);
  await summarized([user('Check the policy.'), call('c1'), result('c1', quote), assistant(quote)]);
  expect(await ana.memories()).toEqual([]);
});

it('lets a model supersede a memory, and still shows the quote beside its correction', async () => {
  const [old, newer] = ['I love my Pixel.', 'Got the iPhone at last.'];
  const { ana, summarized } = await startNoting([
    { quote: old, turn: 1, attribute: 'phone' },
    { quote: newer, turn: 1, attribute: 'phone', replaces: true },
  ]);
  for (const text of [old, newer]) await summarized([user(text), assistant('Noted.')]);
  expect(await ana.texts({ status: 'superseded' })).toEqual([old]);
  expect((await promptOf(await ana.opens())).block).toMatch(/Pixel.*iPhone/s);
});

it('recalls by meaning from other conversations, also where the vectors come later', async () => {
  const embedder = topicEmbedder();
  const server = await TestServer.start({ memory: { embedder, workers: 0 } });
  onTestFinished(() => server.close());
  const ana = newUser(() => server);
  const source = await ana.start([
    user('Where can I take a walk?'),
    assistant('Take the beagle to Mill Lane.'),
  ]);
  const going = await ana.opens();
  expect(await textOf(going, { query: 'puppy' })).not.toContain('Mill Lane');
  await source.compact({ wait: true });
  expect(await textOf(going, { query: 'puppy' })).toContain('Mill Lane');
});
