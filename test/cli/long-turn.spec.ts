import { expect, it } from 'vitest';
import { useTurnlog } from '../client/fixtures.js';
import { toolCalls, user } from '../e2e/fixtures.js';
import { turnlog } from './run.js';

const used = useTurnlog();
const run = (...args: string[]) => turnlog(args, { env: { TURNLOG_URL: used.server.url } });

it('draws the spans of a long turn in order under their leaf, and names the messages of one', async () => {
  const chat = used.turnlog.conversation('agent');
  await chat.putConversation({ settings: { leafTokens: 100, rollUpInputs: 2 } });
  await chat.appendMessages({ messages: [user('Fix the build.'), ...toolCalls(1, 7), user('Go on.')] });
  const [{ summaryId, firstMessageId, lastMessageId }] = (await chat.compact({ wait: true })).summaries;

  const rows = (await run('tree', 'agent')).stdout.trim().split('\n').slice(1);
  expect(rows.map((row) => row.slice(0, row.indexOf('sum_')).trimEnd())).toEqual([
    '1',
    '├─ 1 (messages 4-11)',
    '│  ├─ 1 (messages 4-7)',
    '│  └─ 1 (messages 8-11)',
    '└─ 1 (messages 12-15)',
  ]);
  expect((await run('summaries', 'agent', summaryId)).stdout).toContain(
    `${firstMessageId} to ${lastMessageId}`,
  );
});
