import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { runNode } from '../cli/run.js';
import { lacks } from '../support/needs.js';
import { builtCommand, TestServer } from '../support/server.js';
import { chat, chatGpt, jsonLines, user, zipOf } from './exports.js';

let server: TestServer;
let folder: string;
beforeAll(async () => {
  server = await TestServer.start({ env: { TURNLOG_MAX_REQUEST_BYTES: '500000' } });
  folder = await mkdtemp(join(tmpdir(), 'turnlog-import-'));
});
afterAll(async () => {
  await server.close();
  await rm(folder, { recursive: true });
});

async function save(name: string, content: string | Buffer) {
  await writeFile(join(folder, name), content);
  return join(folder, name);
}

const run = (args: string[], input?: string) =>
  runNode([builtCommand, 'import', ...args], { env: { TURNLOG_URL: server.url }, input });

async function imported(...args: string[]) {
  const { code, stdout, stderr } = await run([...args, '--json']);
  expect(stdout, stderr).not.toBe('');
  return { code, ...JSON.parse(stdout) };
}

const hello = (id: string) => JSON.stringify([chatGpt(id, [{ role: 'user', text: 'Hello' }])]);

describe('turnlog import', () => {
  it('reads the conversations of a zip and a folder, and nothing else in them', async () => {
    const files = {
      'conversations-001.json': hello('z2'),
      'conversations-000.json': hello('z1'),
      'user.json': '{}',
    };
    await mkdir(join(folder, 'unzipped'));
    await save('unzipped/conversations.json', hello('f1'));
    const zip = await save('export.zip', await zipOf(files));
    expect(await imported(zip, join(folder, 'unzipped'), '--user', 'u1', '--prefix', 'p/')).toEqual({
      code: 0,
      conversations: ['p/z1', 'p/z2', 'p/f1'].map((conversationId) => ({
        conversationId,
        turns: 1,
        messages: 1,
        added: 1,
      })),
      skipped: [],
      leftOut: { 'other files': 1 },
    });
    const conversation = server.client.conversation('p/z1');
    expect(await conversation.getConversation()).toMatchObject({
      userId: 'u1',
      metadata: { title: 'A chat' },
    });
    expect((await conversation.listTurns()).turns[0]?.messages).toMatchObject([
      { sourceId: 'm1', sentAt: '2023-11-14T22:13:20.500Z' },
    ]);
  });

  it('names the place and the reason of all that it skips, and imports the rest', async () => {
    const records = [
      { id: 'robot', messages: [{ role: 'robot', content: 'Beep' }] },
      { id: 'huge', messages: [user('word '.repeat(110_000))] },
      { id: 'good', messages: chat(1) },
    ];
    const file = await save('mixed.jsonl', `${jsonLines(records)}{oops\n`);
    const others = [
      join(folder, 'absent.json'),
      await save('cut.zip', 'PK\u0003\u0004'),
      await save('empty.json', '\n'),
    ];
    const { code, conversations, skipped } = await imported(file, ...others);
    expect([code, conversations]).toMatchObject([1, [{ conversationId: 'good' }]]);
    expect(skipped).toHaveLength(6);
    expect(skipped).toEqual(
      expect.arrayContaining([
        {
          file,
          place: 'line 1',
          conversationId: 'robot',
          reason: expect.stringContaining('messages[0].role'),
        },
        { file, place: 'line 2', conversationId: 'huge', reason: expect.stringContaining('limit') },
        { file, place: 'line 4', reason: expect.stringContaining('not valid JSON') },
        { file: others[0], place: 'whole file', reason: 'does not exist.' },
        { file: others[1], place: 'whole file', reason: expect.stringContaining('damaged') },
        { file: others[2], place: 'whole file', reason: 'holds no conversation.' },
      ]),
    );
  });

  it('sends a history of more messages than a request may hold, and resumes it', async () => {
    const messages = chat(5100);
    const broken = await save('broken.json', JSON.stringify([...messages, { role: 'robot' }]));
    const { skipped } = await imported(broken, '--id', 'long');
    expect(skipped[0].reason).toMatch(/^messages\[10200].* The first 10000 messages are imported\.$/);
    const { conversations } = await imported(
      await save('long.json', JSON.stringify(messages)),
      '--id',
      'long',
    );
    expect(conversations).toEqual([{ conversationId: 'long', turns: 5100, messages: 10_200, added: 200 }]);
  });

  it("reads standard input, and keeps a file's text from controlling the terminal", async () => {
    const { code, stdout } = await run(['-'], jsonLines([{ id: '\u001B[2Jid', messages: chat(2) }]));
    expect(code).toBe(0);
    expect(stdout).toMatch(/^\\u001b\[2Jid +2 +4 +4$/m);
    expect(stdout).toContain('1 conversation, 4 new messages, 0 skipped.');
  });
});

const exportsFolder = '../shared/data/exports';

describe.skipIf(lacks('../shared/data'))('the sample exports', () => {
  const sizes = {
    'chatgpt-branches.json': 1,
    'claude-ai.json': 1,
    'openai-chat.jsonl': 5,
    'openai-tools.jsonl': 20,
    'sharegpt.json': 20,
  };

  it('all import, give a prompt, and add nothing when they come again zipped', async () => {
    const paths = Object.keys(sizes).map((name) => join(exportsFolder, name));
    const first = await imported(...paths);
    expect(first).toMatchObject({ code: 0, skipped: [] });
    expect(first.conversations).toHaveLength(Object.values(sizes).reduce((a, b) => a + b));
    for (const { conversationId, added, messages } of first.conversations) {
      expect(added).toBe(messages);
      const prompt = await server.client.buildContext({ conversationId, budget: 100_000 });
      expect(prompt.messages.length).toBeGreaterThan(0);
    }

    const zips = paths.map(async (path, index) =>
      save(`${index}.zip`, await zipOf({ 'conversations.json': await readFile(path) })),
    );
    const again = await imported(...(await Promise.all(zips)));
    expect(again.conversations).toEqual(first.conversations.map((one: object) => ({ ...one, added: 0 })));
  });
});
