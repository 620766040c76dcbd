import { randomUUID } from 'node:crypto';
import { createClient } from '@libsql/client';
import { MessageList } from '@mastra/core/agent';
import { TokenLimiterProcessor } from '@mastra/core/processors';
import { RequestContext } from '@mastra/core/request-context';
import { LibSQLStore } from '@mastra/libsql';
import { Memory } from '@mastra/memory';
import { host, options } from './host.js';

const { maxTokens, lastMessages } = options.limit;
/** Filling a store gives out times faster than they pass, so it starts in the past. */
const { ageMs = 0 } = options;
const client = createClient({ url: `file:${options.database}` });
const storage = new LibSQLStore({ id: 'bench', client });
await storage.init();
const memory = new Memory({
  storage,
  options: maxTokens ? { messageHistory: { maxTokens } } : { lastMessages },
});
const processors = await memory.getInputProcessors();

const idsOf = (threadId) => ({ threadId, resourceId: 'user' });
/** Mastra orders messages by their time, so no two may share one. */
let lastTime = 0;
const nextTime = () => new Date((lastTime = Math.max(lastTime + 1, Date.now() - ageMs)));

async function append(id, messages) {
  await memory.saveMessages({
    messages: messages.map(({ role, content }) => ({
      ...idsOf(id),
      id: randomUUID(),
      role,
      createdAt: nextTime(),
      content: { format: 2, parts: [{ type: 'text', text: content }] },
    })),
  });
}

function argumentsFor(messageList, requestContext) {
  const messages = messageList.get.all.db();
  return { messageList, messages, requestContext, systemMessages: [], stepNumber: 0, steps: [], state: {} };
}

/** Its documented token budget, through the processors that an agent would run. */
async function byTokens(ids) {
  const requestContext = new RequestContext();
  requestContext.set('MastraMemory', { thread: await memory.getThreadById(ids), resourceId: ids.resourceId });
  const messageList = new MessageList(ids);
  for (const phase of ['processInput', 'processInputStep']) {
    for (const processor of processors) await processor[phase]?.(argumentsFor(messageList, requestContext));
  }
  return messageList;
}

/** A count of messages, trimmed to the budget by its estimate of tokens. Like an agent, it asks for no total. */
async function byCount(ids, { budget, count = lastMessages }) {
  const { messages } = await memory.recall({
    ...ids,
    threadConfig: { lastMessages: count },
    includeTotal: false,
  });
  const messageList = new MessageList(ids).add(messages, 'memory');
  await new TokenLimiterProcessor({ limit: budget }).processInputStep(argumentsFor(messageList));
  return messageList;
}

host({
  async create(id) {
    await memory.createThread(idsOf(id));
  },
  append,
  async context(id, { messages, ...request }) {
    if (messages) await append(id, messages);
    return (await (maxTokens ? byTokens : byCount)(idsOf(id), request)).get.all.aiV5.model();
  },
  synchronous: async () => (await client.execute('pragma synchronous')).rows[0].synchronous,
  close: () => client.execute('pragma wal_checkpoint(truncate)'),
});
