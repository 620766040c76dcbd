import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, vi } from 'vitest';
import { closeWithKeys, patiently, said } from '../server/fixtures.js';
import { decode, encode, type GrpcClient, service } from './client.js';
import { callsInFlight, expectFailure, serve, serveWithStore } from './fixtures.js';

const conversationId = 'a';
const env = { TURNLOG_WORKERS: '0' };

function follow(grpc: GrpcClient, fields: object = {}, headers?: Record<string, string>) {
  const call = grpc.open('followEvents', headers).end(encode('followEvents', { conversationId, ...fields }));
  const messages = call.on('error', () => {})[Symbol.asyncIterator]();
  const next = async () => decode(service.method.followEvents!.output, (await messages.next()).value);
  return { call, next };
}

/** Waits until a count has stopped growing. */
async function settled(count: () => number) {
  for (let last = -1; last !== count(); await sleep(400)) last = count();
  return count();
}

it('follows from a revision into the future, and lets go when it is cancelled', async () => {
  const { server, grpc } = await serve({ env });
  await grpc.call('appendMessages', { conversationId, ...said('One.') });
  const { call, next } = follow(grpc, { fromRevision: 3 });
  await once(call, 'metadata');
  await grpc.call('appendMessages', { conversationId, ...said('Two.') });
  expect(await next()).toMatchObject({ revision: 3, data: { content: { content: 'Two.' } } });

  expect(await callsInFlight(server)).toBe(1);
  call.cancel();
  await vi.waitFor(async () => expect(await callsInFlight(server)).toBe(0), patiently);
});

it('ends a follower whose key is revoked, or whose conversation is deleted', async () => {
  const { server, grpc } = await serve({ env });
  const { root, keyFor } = await closeWithKeys(server);
  const auditor = await keyFor('default', ['audit']);
  await grpc.call('appendMessages', { conversationId, ...said('One.') }, root.key);
  const [revoked, kept] = [auditor, root].map(({ key }) =>
    follow(grpc, { fromRevision: 3 }, { authorization: `Bearer ${key}` }),
  );
  await Promise.all([once(revoked!.call, 'metadata'), once(kept!.call, 'metadata')]);

  await grpc.call('revokeKey', { keyId: auditor.keyId }, root.key);
  const refused = expectFailure(revoked!.next(), 'unauthenticated');
  await grpc.call('appendMessages', { conversationId, ...said('Two.') }, root.key);
  await refused;
  expect(await kept!.next()).toMatchObject({ revision: 3 });

  const ended = expectFailure(kept!.call.toArray(), 'not_found');
  await grpc.call('deleteConversation', { conversationId }, root.key);
  await ended;
});

it('reads the log no faster than its reader, and loses nothing by waiting', async () => {
  const { server, grpc, store } = await serveWithStore(env);
  const total = 3000;
  await grpc.call('appendMessages', {
    conversationId,
    messages: Array(total - 1).fill(said('word '.repeat(400)).messages[0]),
  });

  const reads = vi.spyOn(store.log, 'read');
  const eventsRead = () => reads.mock.settledResults.flatMap(({ value }) => value ?? []).length;
  const [slow, gone] = [follow(grpc, { live: false }), follow(grpc, { live: false })];
  await Promise.all([slow.next(), gone.next()]);
  expect(await settled(eventsRead)).toBeLessThan(total);

  gone.call.cancel();
  for (let revision = 2; revision <= total; revision++) expect((await slow.next()).revision).toBe(revision);
  await vi.waitFor(async () => expect(await callsInFlight(server)).toBe(0), patiently);
});

it('answers each line of an import as it comes, and keeps them after a cancel', async () => {
  const { server, grpc } = await serve({ env });
  const call = grpc.open('importConversations').on('error', () => {});
  for (const id of ['a', 'b']) {
    call.write(encode('importConversations', { line: { conversationId: id, ...said('Hello.') } }));
    const [bytes] = await once(call, 'data');
    expect(decode(service.method.importConversations!.output, bytes)).toMatchObject({
      conversationId: id,
      added: 1,
    });
  }
  call.cancel();
  await vi.waitFor(async () => expect(await callsInFlight(server)).toBe(0), patiently);
  expect(await grpc.call('getConversation', { conversationId: 'b' })).toMatchObject({ lastTurn: 1 });
});

it('takes an upload no faster than it stores it', async () => {
  const { grpc, store } = await serveWithStore(env);
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  const append = store.log.append.bind(store.log);
  vi.spyOn(store.log, 'append').mockImplementation((...args) => held.then(() => append(...args)));

  const [call, total] = [grpc.open('importConversations'), 200];
  let sent = 0;
  const line = encode('importConversations', {
    line: { conversationId, ...said('Hello.'), note: 'x'.repeat(50_000) },
  });
  for (let count = 0; count < total; count++) call.write(line, () => sent++);
  expect(await settled(() => sent)).toBeLessThan(total / 4);
  release();
  expect(await call.end().toArray()).toHaveLength(total);
});

it('does not stall a client that reads nothing until its upload ends', async () => {
  const { grpc } = await serve({ env });
  const [call, total] = [grpc.open('importConversations'), 3000];
  const line = encode('importConversations', { line: `not JSON ${'x'.repeat(100)}` });
  for (let count = 0; count < total; count++) call.write(line);
  await once(call.end(), 'finish');
  expect(await call.toArray()).toHaveLength(total);
});

it('imports nothing of an archive whose upload is cancelled or cut short', async () => {
  const { server, grpc } = await serve({ env });
  await grpc.call('appendMessages', { conversationId, messages: Array(5).fill(said('Hello.').messages[0]) });
  const archive = await grpc.call('exportConversation', { conversationId });
  const lines = archive.slice(0, -2).map(({ line }: any) => line);
  await grpc.call('deleteConversation', { conversationId });

  await expectFailure(grpc.call('importArchive', { conversationId, lines }), 'invalid_request');
  const call = grpc.open('importArchive').on('error', () => {});
  for (const line of lines) call.write(encode('importArchive', { conversationId, line }));
  await vi.waitFor(async () => expect(await callsInFlight(server)).toBe(1), patiently);
  call.cancel();
  await vi.waitFor(async () => expect(await callsInFlight(server)).toBe(0), patiently);
  await expectFailure(grpc.call('getConversation', { conversationId }), 'not_found');
});
