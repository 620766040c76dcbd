import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { createClient } from '@libsql/client';
import { MessageList } from '@mastra/core/agent';
import { TokenLimiterProcessor } from '@mastra/core/processors';
import { RequestContext } from '@mastra/core/request-context';
import { LibSQLStore } from '@mastra/libsql';
import { Memory } from '@mastra/memory';
import { conversation } from '../corpus.js';
import { chatSteps } from '../timing.js';

const { database, lengths, steps, budget } = JSON.parse(process.argv[2]);
/** Tuned to these messages: just enough to fill the budget. */
const lastMessages = 260;

const client = createClient({ url: `file:${database}` });
const storage = new LibSQLStore({ id: 'bench', client });
await storage.init();
const memory = new Memory({ storage, options: { messageHistory: { maxTokens: budget } } });
const processors = await memory.getInputProcessors();
const countingMemory = new Memory({ storage, options: { lastMessages } });
const limiter = new TokenLimiterProcessor({ limit: budget });
let clock = Date.now();

async function filledChat(turns) {
  const ids = { threadId: `chat-${turns}`, resourceId: 'user' };
  await memory.createThread(ids);
  const text = conversation(turns);
  const append = (messages) =>
    memory.saveMessages({
      messages: messages.map(({ role, content }) => ({
        ...ids,
        id: randomUUID(),
        role,
        createdAt: new Date(clock++),
        content: { format: 2, parts: [{ type: 'text', text: content }] },
      })),
    });
  for (let left = turns; left > 0; left -= 500) await append(text.turns(Math.min(left, 500)));
  return { text, append, context: () => byTokens(ids), countedContext: () => byCount(ids) };
}

function argumentsFor(messageList, requestContext) {
  const messages = messageList.get.all.db();
  return { messageList, messages, requestContext, systemMessages: [], stepNumber: 0, steps: [], state: {} };
}

function promptOf(messageList) {
  const { length } = messageList.get.all.aiV5.model();
  if (length < lastMessages / 3 || length > lastMessages * 1.5)
    throw new Error(`Mastra's context has ${length} messages.`);
}

/** Its documented token budget, through the processors that an agent would run. */
async function byTokens(ids) {
  const requestContext = new RequestContext();
  requestContext.set('MastraMemory', { thread: await memory.getThreadById(ids), resourceId: ids.resourceId });
  const messageList = new MessageList(ids);
  for (const phase of ['processInput', 'processInputStep']) {
    for (const processor of processors) await processor[phase]?.(argumentsFor(messageList, requestContext));
  }
  promptOf(messageList);
}

/** The deprecated count of messages, trimmed by its estimate of tokens. */
async function byCount(ids) {
  const messageList = new MessageList(ids).add((await countingMemory.recall(ids)).messages, 'memory');
  await limiter.processInputStep(argumentsFor(messageList));
  promptOf(messageList);
}

const chats = [];
for (const turns of lengths) chats.push(await filledChat(turns));
await client.execute('pragma wal_checkpoint(truncate)');
const bytesPerTurn = statSync(database).size / lengths.reduce((sum, turns) => sum + turns);
const synchronous = ['OFF', 'NORMAL', 'FULL'][
  (await client.execute('pragma synchronous')).rows[0].synchronous
];
const latency = await chatSteps(chats, steps);
const counted = await chatSteps(
  chats.map((chat) => ({ ...chat, context: chat.countedContext })),
  steps,
);
process.stdout.write(JSON.stringify({ latency, counted, bytesPerTurn, synchronous }), () => process.exit());
