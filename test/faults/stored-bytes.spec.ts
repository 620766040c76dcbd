import { existsSync, readFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { expect, it, onTestFinished } from 'vitest';
import { assistant, chatter, handle, storedMessages, user } from '../e2e/fixtures.js';
import { TestServer } from '../support/server.js';

const reason = 'The user asked.';

async function start() {
  const server = await TestServer.start();
  const path = server.store.options.database;
  const database = new Database(path);
  onTestFinished(() => server.close().finally(() => database.close()));
  const fileBytes = () =>
    Buffer.concat([path, `${path}-wal`].filter((file) => existsSync(file)).map((file) => readFileSync(file)));
  const keys = (where: string) =>
    database.prepare(`select key from keys where ${where}`).pluck().all() as Buffer[];
  return { server, database, fileBytes, keys, chat: handle(() => server, 'ann@example.com') };
}

it('keeps text and ids out of the files, and the keys of redacted text too', async () => {
  const { chat, fileBytes, keys } = await start();
  await chat.appendMessages({
    messages: [user('Never tell the code QX-5521.'), assistant('Noted.'), ...chatter(600, 2)],
    userId: 'user-ann',
  });
  await chat.compact({ wait: true });
  await chat.buildContext({ budget: 900, query: 'QX-5521', documents: [{ id: 'd', text: 'QX-5521' }] });
  for (const text of ['QX-5521', 'ann@example.com', 'user-ann', 'harbour'])
    expect(fileBytes().includes(text), text).toBe(false);

  const before = keys('true');
  await chat.redact({ reason, text: 'QX-5521' });
  const [bytes, left] = [fileBytes(), new Set(keys('true').map((key) => key.toString('hex')))];
  const destroyed = before.filter((key) => !left.has(key.toString('hex')));
  expect(destroyed.length).toBeGreaterThanOrEqual(4);
  expect(destroyed.filter((key) => bytes.includes(key))).toEqual([]);
});

it.for([
  ['redaction', (chat) => chat.redact({ reason, turns: [1] })],
  ['deletion', (chat) => chat.deleteConversation()],
  ["user's erasure", (_, server) => server.client.deleteUser({ userId: 'ann' })],
] as [string, (chat: ReturnType<typeof handle>, server: TestServer) => Promise<unknown>][])(
  'finishes a %s that was logged before its keys could be destroyed',
  async ([, erase]) => {
    const { server, database, chat, keys, fileBytes } = await start();
    await chat.appendMessages({ messages: [user('The code is 5521.'), ...chatter(1, 2)], userId: 'ann' });
    const [key] = keys('revision = 3');
    database.exec(
      "create trigger cut_short before update on keys begin select raise(abort, 'cut short'); end",
    );
    await erase(chat, server).catch(() => undefined);
    expect(JSON.stringify(await storedMessages(chat).catch(() => []))).not.toContain('5521');
    await server.stop();
    expect(fileBytes().includes(key)).toBe(true);

    database.exec('drop trigger cut_short');
    await server.restart();
    await expect.poll(() => fileBytes().includes(key), { timeout: 60_000 }).toBe(false);
  },
);

const events = 'stream_id % 2 = 0';

it.for([
  [
    'a changed header',
    4,
    `update events set header = cast(replace(cast(header as text), '"user"', '"tool"') as blob) where ${events} and revision = 4`,
  ],
  [
    'changed text',
    4,
    `update events set sealed = (select sealed from events where ${events} and revision = 5) where ${events} and revision = 4`,
  ],
  ['a changed hash', 4, `update events set hash = zeroblob(32) where ${events} and revision = 4`],
  ['a removed event', 4, `delete from events where ${events} and revision = 4`],
  ['a removed event that ends a page', 128, `delete from events where ${events} and revision = 128`],
  [
    'two swapped events',
    4,
    `update events set revision = -revision where ${events} and revision in (4, 5); update events set revision = 9 + revision where revision < 0`,
  ],
  ['a key lost with no erasure', 4, `update keys set key = zeroblob(32) where ${events} and revision = 4`],
  ['a cut tail', 100, `delete from events where ${events} and revision >= 100`],
] as const)('verify names %s', async ([, revision, damage]) => {
  const { database, chat } = await start();
  await chat.putConversation({ settings: { autoSummarize: false } });
  await chat.appendMessages({ messages: [assistant('Hello.'), ...chatter(70)] });
  const { ok, headHash } = await chat.verify();
  database.exec(damage);
  expect([ok, await chat.verify({ headHash })]).toMatchObject([
    true,
    { ok: false, firstBadEvent: { stream: 'events', revision } },
  ]);
});

it('verify names a changed receipt', async () => {
  const { database, chat } = await start();
  await chat.buildContext({ budget: 500, append: { messages: chatter(1) } });
  database.exec(
    `update events set header = cast(replace(cast(header as text), '500', '900') as blob) where not (${events})`,
  );
  expect((await chat.verify()).firstBadEvent).toMatchObject({ stream: 'receipts', revision: 1 });
});
