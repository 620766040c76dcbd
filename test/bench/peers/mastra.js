import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { createClient } from '@libsql/client';
import { MessageList } from '@mastra/core/agent';
import { TokenLimiterProcessor } from '@mastra/core/processors';
import { LibSQLStore } from '@mastra/libsql';
import { Memory } from '@mastra/memory';
import { conversation } from '../corpus.js';
import { chatSteps } from '../timing.js';

const { database, lengths, steps, budget } = JSON.parse(process.argv[2]);
/** Just enough to fill the budget. More would only be fetched to be dropped. */
const lastMessages = 260;

const client = createClient({ url: `file:${database}` });
const storage = new LibSQLStore({ id: 'bench', client });
await storage.init();
const memory = new Memory({
  storage,
  options: { lastMessages, semanticRecall: false, workingMemory: { enabled: false } },
});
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
  const fetch = async () => (await memory.recall(ids)).messages;
  const context = async () => {
    const messageList = new MessageList(ids).add(await fetch(), 'memory');
    await limiter.processInputStep({
      messageList,
      messages: messageList.get.all.db(),
      systemMessages: [],
      stepNumber: 0,
      steps: [],
    });
    const { length } = messageList.get.all.aiV5.model();
    if (length < lastMessages * 0.7) throw new Error(`Mastra's context has only ${length} messages.`);
  };
  return { text, append, context, fetch };
}

const chats = [];
for (const turns of lengths) chats.push(await filledChat(turns));
await client.execute('pragma wal_checkpoint(truncate)');
const bytesPerTurn = statSync(database).size / lengths.reduce((sum, turns) => sum + turns);
const synchronous = ['OFF', 'NORMAL', 'FULL'][
  (await client.execute('pragma synchronous')).rows[0].synchronous
];
const latency = await chatSteps(chats, steps);
const unfitted = await chatSteps(
  chats.map((chat) => ({ ...chat, context: chat.fetch })),
  Math.ceil(steps / 4),
);
process.stdout.write(JSON.stringify({ latency, unfitted, bytesPerTurn, synchronous }), () => process.exit());
