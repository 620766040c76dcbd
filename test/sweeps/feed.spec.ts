import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { collect } from '#contracts';
import { copyStore, openStore } from '#store';
import { SummarizerFailure } from '#summarizer';
import { scratchFolder } from '../cli/run.js';
import { chatter } from '../e2e/fixtures.js';
import { summarizerThat } from '../faults/fixtures.js';
import { TestServer, type TestServerOptions } from '../support/server.js';
import { storeKinds } from '../support/stores.js';
import { reason, refund, withSummary } from './fixtures.js';

async function start(options?: TestServerOptions) {
  const server = await TestServer.start(options);
  onTestFinished(() => server.close());
  return server;
}

const feedOf = ({ client }: TestServer) => collect(client.all('listTenantEvents', { limit: 3 }));

async function erase({ client }: TestServer, conversationId: string) {
  await client.appendMessages({ conversationId, messages: chatter(1) });
  await client.deleteConversation({ conversationId });
}

it('tells of failures, repairs, erasures and sweeps, without their text', async () => {
  let calls = 0;
  const summarizer = summarizerThat(() => {
    if (calls++ === 0) throw new SummarizerFailure('unavailable', 'It choked on the harbour.');
  });
  const server = await start({ memory: { summarizer } });
  const conversationId = 'ana@example.com';
  const chat = server.client.conversation(conversationId);
  const { summaryId } = await withSummary(chat, 'bad');
  const { sweepId } = await server.client.startSweep({
    text: refund,
    action: 'invalidate',
    reason,
    wait: true,
  });
  const { repairId } = await chat.repairSummary({ summaryId, reason, mustNotInclude: [refund], wait: true });
  await chat.editTurn({ turn: 2, messages: chatter(1, 99) });
  await chat.redact({ turns: [20], reason });

  const feed = await feedOf(server);
  expect(feed).toMatchObject([
    { revision: 1, type: 'SweepStarted', data: { sweepId, action: 'invalidate' } },
    { revision: 2, type: 'SummariesInvalidated', conversationId, data: { summaryIds: [summaryId], sweepId } },
    ...[
      { type: 'SweepEnded', data: { sweepId, status: 'succeeded', conversations: 1 } },
      { type: 'RepairStarted', conversationId, data: { repairId, summaryId } },
      { type: 'SummarizingFailed', conversationId, data: { code: 'unavailable', summaryId } },
      { type: 'RepairEnded', conversationId, data: { repairId, status: 'succeeded' } },
      { type: 'ContentErased', conversationId, data: { cause: 'redaction' } },
    ].map((event, index) => ({ revision: index + 3, ...event })),
  ]);
  expect(JSON.stringify(feed)).not.toMatch(/refund|harbour|release/);
  expect(feed[1]!.stream).toBe(await server.streamOf('default', conversationId));

  await chat.deleteConversation();
  await chat.appendMessages({ messages: chatter(1) });
  const after = await feedOf(server);
  expect(after.at(-1)).toMatchObject({ revision: 8, type: 'ConversationDeleted', stream: feed[1]!.stream });
  expect(JSON.stringify(after)).not.toContain(conversationId);
});

describe.each(storeKinds())('on $name', (kind) => {
  it('gives a follower each event of two instances once, and keeps their numbers through a reset and a copy', async () => {
    const files = await kind.create();
    onTestFinished(() => files.cleanUp());
    const [one, other] = [
      await start({ store: files }),
      await start({ store: files, env: { TURNLOG_WORKERS: '0' } }),
    ];
    await erase(one, 'before');
    const following = other.client.followTenantEvents();
    const followed = [(await following.next()).value];
    await Promise.all(
      Array.from({ length: 12 }, (_, index) => erase(index % 2 ? one : other, `chat-${index}`)),
    );
    for await (const event of following) if (followed.push(event) === 13) break;
    const feed = await feedOf(one);
    expect(followed).toEqual(feed);
    expect(feed.map(({ revision }) => revision)).toEqual(Array.from({ length: 13 }, (_, index) => index + 1));

    const store = await openStore(files.options);
    onTestFinished(() => store.close());
    await store.projections.reset();
    expect(await feedOf(one)).toEqual(feed);

    const options = { database: join(scratchFolder(), 'copy.db') };
    await copyStore(store, options);
    const copy = await start({ store: { options, cleanUp: async () => {} } });
    await erase(copy, 'after');
    expect(await feedOf(copy)).toEqual([...feed, expect.objectContaining({ revision: 14 })]);
  });
});

it('resumes after Last-Event-ID, and refuses a reader who is past its end', async () => {
  const server = await start();
  for (const id of ['one', 'two']) await erase(server, id);
  const headers = { accept: 'text/event-stream', 'last-event-id': '1' };
  const { text } = await server.request('GET', '/v1/events?live=false', { headers });
  expect(text.match(/^id: .*/gm)).toEqual(['id: 2']);

  expect(await server.client.listTenantEvents({ fromRevision: 3 })).toEqual({ events: [] });
  await expect(collect(server.client.followTenantEvents({ fromRevision: 4 }))).rejects.toThrow(
    'ends at revision 2',
  );
});
