import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { describe, expect, it, onTestFinished } from 'vitest';
import { collect } from '#contracts';
import { exchanges } from '../client/fixtures.js';
import { TestServer } from '../support/server.js';
import { type FreshStore, sqlite, type StoreKind, storeKinds } from '../support/stores.js';
import { scratchFolder, turnlog } from './run.js';

async function fresh(kind: StoreKind) {
  const store = await kind.create();
  onTestFinished(() => store.cleanUp());
  return store;
}

async function serving(store: FreshStore) {
  const server = await TestServer.start({ store });
  onTestFinished(() => server.close());
  return server;
}

function flagsOf({ options: { database, eventStore } }: FreshStore, names = ['--database', '--event-store']) {
  return [names[0]!, database, ...(eventStore ? [names[1]!, eventStore] : [])];
}

async function succeed(...args: string[]) {
  const { code, stdout, stderr } = await turnlog([...args, '--json']);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

const said = (content: string) => ({ messages: [{ role: 'user', content }] });

describe.each(storeKinds())('on $name', (kind) => {
  it('a backup taken under load restores and verifies, with the erasures made since', async () => {
    const folder = scratchFolder();
    const [backup, erasures] = [join(folder, 'backup.db'), join(folder, 'erasures.jsonl')];
    const [source, target] = [await fresh(kind), await fresh(kind)];
    const { client, url } = await serving(source);
    await client
      .conversation('gate')
      .appendMessages({ messages: [...said('The gate code is 5521.').messages, ...exchanges(40)] });
    await client.conversation('gate').compact({ wait: true });
    await client.conversation('gone').appendMessages(said('Forget me.'));

    let isBusy = true;
    const acknowledged = [0, 0, 0, 0];
    const write = async (writer: number) => {
      const append = said(`Message ${acknowledged[writer]! + 1}.`);
      await client.conversation(`busy-${writer}`).buildContext({ budget: 500, append });
      acknowledged[writer]! += 1;
    };
    await Promise.all(acknowledged.map((_, writer) => write(writer)));
    const load = acknowledged.map(async (_, writer) => {
      // With no pause the load would starve the command of a core while it starts.
      while (isBusy) await write(writer).then(() => sleep(40));
    });
    const before = [...acknowledged];
    await succeed('backup', backup, ...flagsOf(source)).finally(() => (isBusy = false));
    await Promise.all(load);
    chmodSync(backup, 0o400);

    await client.conversation('gate').redact({ text: '5521', reason: 'A code' });
    await client.conversation('gone').deleteConversation();
    await succeed('erasures', '--output', erasures, '--url', url);
    expect(readFileSync(erasures, 'utf8')).not.toMatch(/5521|gate|gone/);
    writeFileSync(erasures, `\uFEFF${readFileSync(erasures, 'utf8').replaceAll('\n', '\r\n\r\n')}`);
    const restored = await succeed('restore', backup, '--erasures', erasures, ...flagsOf(target));
    expect(restored.erasures).toEqual({ applied: 2, skipped: 0 });

    const after = await serving(target);
    await expect(after.client.conversation('gone').getConversation()).rejects.toMatchObject({
      code: 'not_found',
    });
    const archive = await collect(after.client.conversation('gate').all('listEvents'));
    expect(JSON.stringify(archive.map(({ data }) => data.content))).toMatch(/^(?!.*code is 5521).*check 40/);
    for (const [writer, least] of before.entries()) {
      const turns = await collect(after.client.conversation(`busy-${writer}`).all('listTurns'));
      expect(turns.length).toBeGreaterThanOrEqual(least);
      expect(turns.map(({ messages }) => messages[0]?.message.content)).toEqual(
        turns.map((_, index) => `Message ${index + 1}.`),
      );
    }
    expect(await succeed('verify', '--all', '--url', after.url)).toMatchObject({
      ok: true,
      conversations: { length: 5 },
    });
  });

  it('a migration from SQLite keeps the chains and replays prompts', async () => {
    const [source, target] = [await fresh(sqlite), await fresh(kind)];
    const server = await serving(source);
    const chat = server.client.conversation('chat');
    await chat.appendMessages({ messages: exchanges(60) });
    await chat.compact({ wait: true });
    const { receipt, messages } = await chat.buildContext({ budget: 800 });
    const verdict = await chat.verify();
    await server.stop();

    const copied = await succeed(
      'migrate',
      ...flagsOf(source),
      ...flagsOf(target, ['--to', '--to-event-store']),
    );
    expect(copied).toMatchObject({ conversations: 1, events: verdict.events + verdict.receipts });
    const moved = (await serving(target)).client.conversation('chat');
    expect(await moved.verify()).toEqual(verdict);
    expect(await moved.getReceipt({ receiptId: receipt.receiptId! })).toMatchObject({
      exact: true,
      messages,
    });
  });
});

it('a restore refuses what is not a backup or a list of erasures, and changes no file', async () => {
  const folder = scratchFolder();
  const [other, list, target] = ['other.db', 'list.jsonl', 'target.db'].map((name) => join(folder, name)) as [
    string,
    string,
    string,
  ];
  new Sqlite(other).exec('create table invoices (id integer)').close();
  writeFileSync(list, '{"conversationId":"chat"}\n');
  const bytes = readFileSync(other);
  for (const [args, cause] of [
    [[join(folder, 'missing.db')], 'There is no database at'],
    [[other], 'is not a database of Turnlog'],
    [[other, '--erasures', list], 'Entry 1'],
  ] as const) {
    const ran = await turnlog(['restore', ...args, '--database', target]);
    expect(ran).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  }
  expect(readdirSync(folder)).toEqual(['list.jsonl', 'other.db']);
  expect(readFileSync(other)).toEqual(bytes);
});
