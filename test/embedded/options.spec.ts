import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { serviceVariables } from '#service';
import { readOptions } from '../../apps/embedded/src/read-options.js';
import { startEmbedded } from '../../apps/embedded/src/start-embedded.js';
import { user } from '../e2e/fixtures.js';
import { freshStore, open } from './fixtures.js';

it.each<[unknown, RegExp]>([
  ['chat.db', /^options: expected an object with any of: database,/],
  [null, /^options: expected an object/],
  [{ databse: 'chat.db' }, /^databse: is no option\. Choose from: database,/],
  [{ database: '' }, /^database: expected the path of a SQLite file/],
  [{ database: 'mysql://root:hunter2@db/chat' }, /^database: expected the path of a SQLite file/],
  [{ masterKey: 'hunter2' }, /^masterKey: expected at least 32 characters/],
  [{ summarizer: 'openai' }, /^summarizer: expected an object with any of: kind, model/],
  [{ summarizer: { kind: 'openai' } }, /^summarizer\.model: the openai summarizer needs the name of a model/],
  [{ summarizer: { model: 'gpt-5-mini' } }, /^summarizer\.kind: is needed/],
  [{ embedder: { apiKey: 'hunter2' } }, /^embedder\.kind: is needed/],
  [{ summarizer: { kind: 'openai', modle: 'a' } }, /^summarizer\.modle: is no option/],
  [{ models: 'missing.json' }, /^models: expected the path of a JSON file/],
  [{ limits: { jsonDepth: 1.5 } }, /^limits\.jsonDepth: expected a whole number from 8/],
  [{ background: 'false' }, /^background: /],
  [{ onCommit: true }, /^onCommit: expected a function/],
  [{ tenant: '' }, /^tenant: /],
  [{ tenant: 'acme', apiKey: 'hunter2' }, /^apiKey: decides the tenant/],
])('refuses %j before it makes a database', async (options, message) => {
  const { database } = await freshStore();
  const error = await startEmbedded(options as never, { TURNLOG_DATABASE: database }).catch(
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ code: 'invalid_request', message: expect.stringMatching(message) });
  expect(error.message).not.toContain('hunter2');
  expect(existsSync(database)).toBe(false);
});

it("takes what is left out from the server's variables, and ignores those about ports", () => {
  const env = { TURNLOG_DATABASE: 'a.db', TURNLOG_SUMMARIZER_API_KEY: 'key', TURNLOG_PORT: 'none' };
  expect(
    readOptions({ database: undefined, summarizer: { kind: 'anthropic', model: 'one' } }, env),
  ).toMatchObject({
    store: { database: 'a.db' },
    summarizer: { kind: 'anthropic', model: 'one', apiKey: 'key' },
  });
  expect(readOptions({ database: 'b.db' }, env).store.database).toBe('b.db');
  expect(() => readOptions({}, { TURNLOG_WORKERS: 'many' })).toThrow(/^TURNLOG_WORKERS: /);
});

it('has an option for every variable that it reads', () => {
  const model = { kind: 'openai', model: 'one', baseUrl: 'http://127.0.0.1:1', apiKey: 'key' } as const;
  const options = {
    database: 'a.db',
    eventStore: 'esdb://127.0.0.1:1',
    masterKey: 'k'.repeat(32),
    summarizer: { ...model, timeoutMs: 1, windowTokens: 2000, outputTokens: 1 },
    embedder: model,
    limits: { requestBytes: 1024, messagesPerRequest: 1, jsonDepth: 8, idLength: 64 },
    cacheBytes: 1 << 20,
    textCacheBytes: 0,
    workers: 1,
  };
  const bad = Object.fromEntries(Object.keys(serviceVariables.shape).map((name) => [name, '://']));
  expect(readOptions(options, { ...bad, TURNLOG_MODELS: undefined })).toEqual(readOptions(options, {}));
});

it('reads a master key that ends in a line break as the server would, and refuses another', async () => {
  const store = await freshStore();
  const masterKey = 'k'.repeat(32);
  const first = await open({ ...store, masterKey: `${masterKey}\r\n` });
  await first.appendMessages({ conversationId: 'chat', messages: [user('Hello.')] });
  const second = await open(store, { TURNLOG_MASTER_KEY: masterKey });
  expect((await second.listTurns({ conversationId: 'chat' })).turns).toHaveLength(1);
  await expect(open({ ...store, masterKey: 'x'.repeat(32) })).rejects.toThrow(/master key/i);
});

it('does not take a database that is undefined for the default file', () => {
  expect(() => readOptions({ database: undefined }, {})).toThrow(/^database: is undefined/);
  expect(readOptions({}, {}).store.database).toBe('./data/turnlog.db');
});

it('refuses a misspelt option of a run', async () => {
  await expect((await open()).runBackgroundWork({ timeout: 5 } as never)).rejects.toThrow(
    /^timeout: is no option/,
  );
});
