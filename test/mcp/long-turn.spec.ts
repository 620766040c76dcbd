import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { AgentTools } from '#client';
import { assistant, call as toolCall, idsOf, result, toolCalls, user } from '../e2e/fixtures.js';
import { TestServer } from '../support/server.js';
import { allPages, callOf } from './fixtures.js';

let server: TestServer;
beforeAll(async () => void (server = await TestServer.start()));
afterAll(() => server.close());

const messageIdsOf = (items: { messageId?: string }[]) => [
  ...new Set(items.flatMap(({ messageId }) => messageId ?? [])),
];

/** Its summaries are two spans, their roll-up and a third span. */
async function summarizedTurn(conversationId: string) {
  const chat = server.client.conversation(conversationId);
  await chat.putConversation({ settings: { leafTokens: 100, rollUpInputs: 2 } });
  const { messageIds } = await chat.appendMessages({
    messages: [user('Fix the build.'), ...toolCalls(1, 7)],
  });
  const { summaries } = await chat.compact({ wait: true });
  const call = callOf(new AgentTools(server.client, { conversationId, maxResultChars: 2000 }), 2000);
  const expand = (summaryId?: string) => allPages(call, 'memory_expand_summary', { summaryId }, 'sources');
  return { chat, messageIds, summaries, call, expand };
}

it('expands the summaries of a long turn down to its messages', async () => {
  const { messageIds, summaries, expand } = await summarizedTurn('expanded');
  const [first, second, rollUp, third] = summaries;
  expect(await expand()).toMatchObject([
    { summaryId: rollUp.summaryId, firstMessageId: messageIds[1], lastMessageId: messageIds[8] },
    { summaryId: third.summaryId },
  ]);
  expect(idsOf(await expand(rollUp.summaryId))).toEqual(idsOf([first, second]));
  expect(messageIdsOf(await expand(second.summaryId))).toEqual(messageIds.slice(5, 9));
});

it('expands a leaf into its span summaries and the messages beside them', async () => {
  const { chat, messageIds, summaries, expand } = await summarizedTurn('closed');
  const [, , rollUp, third] = summaries;
  await chat.invalidateSummary({ summaryId: rollUp.summaryId, reason: 'It is wrong.' });
  await chat.appendMessages({ messages: [user('Next.')] });
  const leaf = (await chat.compact({ wait: true })).summaries.at(-1)!;
  const [input, ...messages] = await expand(leaf.summaryId);
  expect(input.summaryId).toBe(third.summaryId);
  expect(messages.map(({ messageId }) => messageId)).toEqual([
    ...messageIds.slice(0, 9),
    ...messageIds.slice(13),
  ]);
});

it('repairs a reported span, and takes no quote from outside it', async () => {
  const { chat, summaries, call } = await summarizedTurn('reported');
  const report = { summaryId: summaries[0].summaryId, reason: 'It has the wrong file.' };
  for (const quote of ['Fix the build.', 'Checked part 1.']) {
    const refusal = await call('memory_report_summary', { ...report, quote, turn: 1 });
    expect(refusal.detail).toContain('Report it without a quote');
  }
  const { repairId } = await call('memory_report_summary', report);
  expect((await chat.getRepair({ repairId })).invalidated).toEqual(idsOf([summaries[0], summaries[2]]));
});

it('pages through a turn of 10,000 messages, fetching little more than each page', async () => {
  const conversationId = 'huge';
  const { client } = server;
  await client.putConversation({ conversationId, settings: { autoSummarize: false } });
  const exchanges = Array.from({ length: 4999 }, (_, n) => [toolCall(`c${n}`), result(`c${n}`, `Row ${n}.`)]);
  const messages = [user('Go.'), ...exchanges.flat(), assistant('Done.')];
  const { messageIds } = await client.appendMessages({ conversationId, messages });
  const next = await client.appendMessages({ conversationId, messages: [user('Thanks.')] });
  const listTurns = vi.spyOn(client, 'listTurns');
  const call = callOf(new AgentTools(client, { conversationId, maxResultChars: 50_000 }), 50_000);
  const read = async (input: object) =>
    (await allPages(call, 'memory_read', input, 'messages')).map(({ messageId }) => messageId);

  expect(await read({ turn: 1, lastTurn: 2 })).toEqual([...messageIds, ...next.messageIds]);
  const answers = await Promise.all(listTurns.mock.results.map(({ value }) => value));
  const fetched = answers.flatMap(({ turns }) => turns).flatMap((turn) => turn.messages);
  expect(fetched.length).toBeLessThan(1.5 * messages.length);

  const range = { turn: 1, messageId: messageIds[4000], lastMessageId: messageIds[5200] };
  expect(await read(range)).toEqual(messageIds.slice(4000, 5201));
  expect(await call('memory_read', { ...range, lastMessageId: messageIds[1] })).toMatchObject({
    code: 'invalid_request',
  });
  expect((await call('memory_read', { ...range, lastMessageId: 'msg_1_9999' })).detail).toContain(
    'no such message in turn 1',
  );
});

it("reads what a prompt's marker says was left out, and expands the span in its heading", async () => {
  const { chat, messageIds, call, expand } = await summarizedTurn('marked');
  const promptBy = async (strategy: 'trim' | 'hybrid') =>
    JSON.stringify((await chat.buildContext({ budget: 450, strategy })).messages);

  const marker = /\[Left out: (\d+) messages of turn 1, (\w+) to (\w+)\./;
  const [, count, messageId, lastMessageId] = marker.exec(await promptBy('trim'))!;
  const read = await allPages(call, 'memory_read', { turn: 1, messageId, lastMessageId }, 'messages');
  expect(messageIdsOf(read)).toEqual(messageIds.slice(1, 1 + Number(count)));

  const [, summaryId] = /\[History: summary of part of turn 1, (\w+)/.exec(await promptBy('hybrid'))!;
  expect(await expand(summaryId)).not.toEqual([]);
});
