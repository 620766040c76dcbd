import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { formats } from '#contracts';
import { problemsOf } from '../../libs/messages/src/testing/index.js';
import { runNode } from '../cli/run.js';
import { lacks } from '../support/needs.js';
import { builtCommand, TestServer } from '../support/server.js';
import { codexHeader, codexTurn, samples, studioPrompt, studioTurn } from './app-exports.js';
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
  await mkdir(dirname(join(folder, name)), { recursive: true });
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

/** A Zstandard frame of one uncompressed block, since Node 20 cannot write any other. */
function zstdOf(text: string) {
  const header = Buffer.from('28b52ffd0058000000', 'hex');
  header.writeUIntLE((Buffer.byteLength(text) << 3) | 1, 6, 3);
  return Buffer.concat([header, Buffer.from(text)]);
}

async function textsOf(conversationId: string) {
  const { messages } = await server.client.buildContext({ conversationId, budget: 100_000 });
  return messages.map(({ content }) => content);
}

describe('the files of chat apps', () => {
  it("give valid prompts in every format, with none of the apps' own fields, and import once", async () => {
    for (const [name, sample] of Object.entries(samples))
      await save(
        `apps/${name}.json`,
        name === 'codex' ? jsonLines(sample as object[]) : JSON.stringify(sample),
      );
    await save('apps/models.json', JSON.stringify([{ id: 'm', base_model_id: 'qwen3' }]));
    const first = await imported(join(folder, 'apps'));
    expect(first).toMatchObject({ code: 0, conversations: { length: 4 }, leftOut: { 'other files': 1 } });
    for (const { conversationId } of first.conversations) {
      for (const format of formats) {
        const { messages, system } = await server.client.buildContext({
          conversationId,
          format,
          budget: 9000,
        });
        expect(problemsOf(format, { messages, system } as never)).toEqual([]);
        expect(JSON.stringify(messages)).toContain('At nine.');
        expect(JSON.stringify(messages)).not.toMatch(
          /parent|childrenIds|usage|tokenCount|passthrough|details|environment|Let me look/i,
        );
      }
    }
    const again = await imported(join(folder, 'apps'));
    expect(again.conversations).toEqual(first.conversations.map((one: object) => ({ ...one, added: 0 })));
  });

  it("are found among the uploads of AI Studio's folder, whatever their names", async () => {
    const prompt = (...turns: object[][]) =>
      JSON.stringify(studioPrompt(turns.flat() as never), undefined, 2);
    const [first, second] = [studioTurn('When?', 'At nine.'), studioTurn('And back?', 'At six.')];
    const zip = await zipOf({
      'Google AI Studio/Ferries v2.1': prompt(first),
      'Google AI Studio/applet_access_history.json': '{"applets": []}',
      'Google AI Studio/conversations.json': hello('an-upload'),
      'Google AI Studio/Paste March 01': 'Some notes.',
    });
    const zipped = await imported(await save('drive.zip', zip));
    expect(zipped).toMatchObject({ code: 0, conversations: [{ added: 2 }], leftOut: { 'other files': 3 } });
    const { conversationId } = zipped.conversations[0];
    expect(await server.client.getConversation({ conversationId })).toMatchObject({
      metadata: { title: 'Ferries v2.1' },
    });

    await save('drive/Ferries v2.1', prompt(first, second));
    expect((await imported(join(folder, 'drive'))).conversations).toEqual([
      { conversationId, turns: 2, messages: 4, added: 2 },
    ]);
  });

  it("are followed from log to log in Codex's folder, of which nothing else is read", async () => {
    const [thread, revert, fork] = [1, 2, 3].map((last) => `019a0000-0000-7000-8000-00000000000${last}`);
    const log = (id: string, base: string | undefined, start: number, ...turns: string[]) => {
      const header = codexHeader(id, {
        history_base: base && { thread_id: base, end_ordinal_exclusive: start },
      });
      const lines = [header, ...turns.flatMap((turn) => codexTurn(`${turn}?`, `${turn}.`))];
      return jsonLines(lines.map((line, at) => ({ ...line, ordinal: start + at })));
    };
    const name = (ids: string) => `.codex/sessions/2026/03/01/rollout-2026-03-01T09-00-00-${ids}.jsonl`;
    await save(`${name(thread!)}.zst`, zstdOf(log(thread!, undefined, 0, 'A', 'Mistake')));
    await save(name(`${thread}_${revert}`), log(thread!, thread, 6, 'B', 'C'));
    const forkLog = await save(name(fork!), log(fork!, revert, 12, 'D'));
    await save(
      '.codex/session_index.jsonl',
      jsonLines(['Old', 'Letters'].map((title) => ({ id: thread, thread_name: title }))),
    );
    await save('.codex/worktrees/app/conversations.json', hello('a-checkout'));

    expect(await imported(join(folder, '.codex'))).toMatchObject({
      code: 0,
      conversations: [{ conversationId: thread }, { conversationId: fork }],
    });
    expect(await textsOf(thread!)).toEqual(['A?', 'A.', 'B?', 'B.', 'C?', 'C.']);
    expect(await textsOf(fork!)).toEqual(['A?', 'A.', 'B?', 'B.', 'D?', 'D.']);
    expect(await server.client.getConversation({ conversationId: thread! })).toMatchObject({
      metadata: { title: 'Letters' },
    });

    const cut = await save('cut.jsonl.zst', zstdOf(log('cut', undefined, 0, 'A')).subarray(0, -9));
    expect(await imported(forkLog, cut)).toMatchObject({
      conversations: [],
      skipped: [
        { reason: expect.stringContaining(`ends in ${revert}`) },
        { reason: expect.stringContaining('damaged') },
      ],
    });
  });

  it('are found in the zips of a Claude.ai export, whose other parts say what to import', async () => {
    const said = [{ uuid: 'claude-1', chat_messages: [{ sender: 'human', text: 'Hi' }] }];
    const project = JSON.stringify({ uuid: 'p', docs: [] });
    const conversations = await zipOf({ 'conversations.json': JSON.stringify(said) });
    await save('claude/conversations-000.zip', conversations);
    const others = [
      await save('claude/manifest-1.json', JSON.stringify({ data_files: [] })),
      await save(
        'claude/projects-000.zip',
        await zipOf({ 'projects/1.json': project, 'projects/2.json': project }),
      ),
      await save('nested.zip', await zipOf({ 'report.html': '', 'Conversations_1.zip': conversations })),
    ];
    expect(await imported(join(folder, 'claude'))).toMatchObject({
      code: 0,
      conversations: [{ conversationId: 'claude-1' }],
    });
    expect((await imported(...others)).skipped).toMatchObject(
      ['import Conversations_1.zip', 'download the export_url', 'Import conversations-000.zip'].map(
        (advice) => ({
          reason: expect.stringContaining(advice),
        }),
      ),
    );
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
