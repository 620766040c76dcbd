import { Readable } from 'node:stream';
import { expect, it } from 'vitest';
import type { ConversationHandle } from '#client';
import { collect } from '#contracts';
import { verifyArchive } from '#memory';
import { openStore } from '#store';
import { TestServer } from '../support/server.js';
import { chatter, onEveryStore, onOneStore, summarized, user } from './fixtures.js';

/** A history with something of everything, long enough to have a snapshot. */
async function eventful(chat: ConversationHandle) {
  const { over } = await summarized(chat, 140);
  await chat.putConversation({ userId: `owner of ${chat.conversationId}` });
  await chat.addPin({ text: 'Ann.' });
  await chat.buildContext({ budget: 700, instructions: 'Be brief.' });
  await chat.repairSummary({ summaryId: over(1)[0].summaryId, reason: 'Check.', wait: true });
  await chat.editTurn({ turn: 9, messages: [user('Changed é\u2028.')] });
  await chat.redact({ reason: 'Asked.', text: 'year 1720' });
  await chat.compact({ wait: true });
  await chat.buildContext({ budget: 700 });
}

async function answersOf(chat: ConversationHandle) {
  const { receipts } = await chat.listReceipts();
  const { summaries } = await chat.listSummaries();
  return [
    await chat.getConversation(),
    await chat.listTurns(),
    summaries,
    await chat.listPins(),
    await chat.listRepairs(),
    await chat.listEvents(),
    await chat.verify(),
    await chat.listReceipts({ summaryId: receipts[0].parts.find(({ summaryId }) => summaryId)!.summaryId }),
    await Promise.all(receipts.map(({ receiptId }) => chat.getReceipt({ receiptId: receiptId! }))),
    (await chat.buildContext({ budget: 900, query: 'glaciers', record: false })).messages,
  ];
}

onEveryStore('audit', (suite) => {
  it('lists the events with their actor, time and text, and follows new ones', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: [user('Hi.')] });
    const { events } = await chat.listEvents({ fromRevision: 2 });
    expect(events).toMatchObject([
      {
        revision: 2,
        type: 'MessageAppended',
        actor: expect.any(String),
        data: { turn: 1, content: user('Hi.') },
      },
    ]);

    const followed = chat.followEvents({ fromRevision: 2 });
    expect((await followed.next()).value).toEqual(events[0]);
    await chat.addPin({ text: 'Ann.' });
    expect((await followed.next()).value).toMatchObject({ revision: 3, type: 'PinAdded' });
    await followed.return();
  });

  it('gives the same answers after all projections and snapshots are dropped', async () => {
    const chat = suite.chat();
    await eventful(chat);
    const listed = () => suite.server.client.listConversations({ userId: `owner of ${chat.conversationId}` });
    const before = [await answersOf(chat), await listed()];
    await suite.server.stop();
    const store = await openStore(suite.server.store.options);
    const streams = (await store.directory.find('default', chat.conversationId))!;
    expect(await store.snapshots.revision(streams.events)).toBeGreaterThan(0);
    await store.projections.reset().finally(() => store.close());
    await suite.server.restart();
    expect([await answersOf(chat), await listed()]).toEqual(before);
  });

  it('exports an archive that verifies with no server, and imports it whole into another', async ({
    onTestFinished,
  }) => {
    const chat = suite.chat();
    const { conversationId } = chat;
    await eventful(chat);
    const lines = await collect(suite.server.client.raw('exportConversation', { conversationId }));
    expect(await verifyArchive(Readable.from(lines))).toEqual(await chat.verify());

    const other = await TestServer.start();
    onTestFinished(() => other.close());
    const copy = other.client.conversation(conversationId);
    for (const times of [1, 2])
      expect((await copy.importArchive({ lines })).ok, `import ${times}`).toBe(true);
    expect(await answersOf(copy)).toEqual(await answersOf(chat));
  });

  it('names the first bad line of an archive, and imports none of it', async () => {
    const chat = suite.chat();
    const { conversationId } = chat;
    await chat.appendMessages({ messages: chatter(3) });
    const lines = await collect(suite.server.client.raw('exportConversation', { conversationId }));
    await chat.deleteConversation();
    const damaged = [
      lines.with(4, lines[4].replace('Question', 'Quest')),
      lines.toSpliced(4, 1),
      lines.with(4, lines[5]).with(5, lines[4]),
      lines.with(4, lines[4].slice(0, 50)),
      lines.slice(0, 4),
      lines.toSpliced(4, 4),
    ];
    for (const bad of damaged) {
      expect(await verifyArchive(Readable.from(bad))).toMatchObject({
        ok: false,
        firstBadEvent: { stream: 'events', revision: 4 },
      });
      await expect(chat.importArchive({ lines: bad })).rejects.toMatchObject({ code: 'invalid_request' });
    }
    await expect(chat.getConversation()).rejects.toMatchObject({ code: 'not_found' });
    const asSaved = [`\uFEFF${lines[0]}`, ...lines.slice(1).flatMap((line) => [`${line}\r`, ''])];
    expect((await verifyArchive(Readable.from(asSaved))).ok).toBe(true);
  });
});

onOneStore('the rules of an audit', (suite) => {
  it('accepts an earlier head, and no other hash', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: chatter(1) });
    const { headHash } = await chat.verify();
    await chat.appendMessages({ messages: chatter(1) });
    expect(await chat.verify({ headHash })).toMatchObject({ ok: true, events: 5 });
    expect((await chat.verify({ headHash: 'a'.repeat(64) })).ok).toBe(false);
  });
});
