import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { valuePhrase } from '../../apps/cli/src/eval/suite/value-phrase.js';
import { scratchFolder, spawnNode, turnlog } from '../cli/run.js';
import { assistant, chat, jsonLines, user } from '../import/exports.js';
import { ScriptedModel } from '../support/scripted-model.js';
import { builtCommand, TestServer } from '../support/server.js';

let server: TestServer;
beforeAll(async () => void (server = await TestServer.start()));
afterAll(() => server.close());

const stored = async () => (await server.client.listConversations()).conversations;

async function evaluate(path: string, args: string, input?: string) {
  const words = ['eval', path, '--url', server.url, '--json', '--misses', ...args.split(' ')];
  const { code, stdout, stderr } = await turnlog(words, { input });
  expect(code, stderr).toBe(0);
  expect(await stored()).toEqual([]);
  return JSON.parse(stdout);
}

const ask = (record: unknown, args: string) =>
  evaluate('-', `--user-memory --strategy hybrid ${args}`, jsonLines([record]));

async function suiteRows(benchmark: string, files: Record<string, unknown[]>, args = '--strategy hybrid') {
  const folder = scratchFolder();
  for (const [name, records] of Object.entries(files))
    await writeFile(join(folder, `${name}.jsonl`), jsonLines(records));
  return (await evaluate(folder, `--suite --only ${benchmark} ${args}`)).benchmarks[0].rows;
}

const allergy = 'I am allergic to peanuts.';
const session = (day: number, said: string, evidence: number[] = []) => ({
  sentAt: `2024-03-${10 + day}T09:00:00Z`,
  messages: [user(said), assistant('Launch it at Pebble Cove.')],
  evidence,
});
const sessions = [session(1, allergy), { messages: chat(2) }];
const returning = {
  id: 'returning',
  sessions,
  questions: [
    { question: 'Which snack is safe?', facts: allergy, category: 'memory' },
    { question: 'Where do I launch it?', facts: 'Pebble Cove', category: 'recall' },
  ],
};

describe('--user-memory', () => {
  it("asks in a new conversation, which only the user's memories and recall reach", async () => {
    const folder = scratchFolder();
    expect((await ask(returning, `--prompts ${folder}`)).results).toMatchObject([
      { query: false, categories: { memory: { reached: 1 }, recall: { reached: 0 } } },
      { query: true, reached: 2 },
    ]);
    const text = await readFile(join(folder, 'hybrid-4000-query-off', '1-returning-question-2.txt'), 'utf8');
    expect(text).toMatch(/peanuts[^]*Where do I launch it\?\n$/);
    expect((await ask(returning, '--settings {"userMemory":false}')).results).toMatchObject([
      { reached: 0 },
      { reached: 0 },
    ]);
  });

  it('does not count a fact that only a question says', async () => {
    const questions = [
      { question: 'I am allergic to shellfish. Is the soup safe?', facts: 'shellfish' },
      { question: 'What am I allergic to?', facts: 'shellfish' },
    ];
    expect((await ask({ sessions, questions }, '--query on')).results).toMatchObject([{ reached: 0 }]);
  });

  it('puts the question to a model once', async () => {
    const model = await ScriptedModel.start();
    try {
      model.always({ text: 'Peanuts.' });
      const questions = [{ question: 'What must I avoid?', answer: 'peanuts' }];
      const { results } = await ask(
        { sessions, questions },
        `--query off --model m --base-url ${model.baseUrl}`,
      );
      expect(results).toMatchObject([{ answers: { right: 1 } }]);
      expect(JSON.stringify(model.calls[0]?.body).match(/What must I avoid/g)).toHaveLength(1);
    } finally {
      await model.close();
    }
  });

  it("puts ten conversations after a preference, and erases the user's log too after Ctrl-C", async () => {
    const model = await ScriptedModel.start();
    try {
      model.always('times-out');
      const args = `eval - --user-memory --filler-turns 20 --url ${server.url} --model m --base-url ${model.baseUrl}`;
      const child = spawnNode([builtCommand, ...args.split(' ')]);
      child.stdin.end(jsonLines([{ preference: allergy, question: 'Which snack is safe?' }]));
      await model.called();
      const conversations = await stored();
      const userId = conversations[0]!.userId!;
      expect(conversations.filter((conversation) => conversation.userId === userId)).toHaveLength(11);
      await server.client.addMemory({ userId, text: 'Lives in Oslo.' });
      child.kill('SIGINT');
      await once(child, 'exit');
      expect([await stored(), (await server.client.listMemories({ userId })).memories]).toEqual([[], []]);
    } finally {
      await model.close();
    }
  });

  it('refuses plain chats', async () => {
    const ran = await turnlog(['eval', '-', '--user-memory'], { input: jsonLines([{ messages: chat(1) }]) });
    expect(ran).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--user-memory needs `questions`'),
    });
  });
});

describe('the suite', () => {
  it('counts the new value only among the prompts that hold the old one', async () => {
    const update = (id: string, older: string, newer: string) => ({
      id,
      type: 'knowledge-update',
      question: 'Which locker?',
      sessions: [session(1, older, [0]), session(2, newer, [0])],
    });
    const longmemeval = [
      update('both', 'Is locker 12 free?', 'Is locker 40 free?'),
      update('stale', 'Is locker 12 free?', 'What about 40?'),
      update('neither', 'Is 12 free?', 'What about 40?'),
      { ...update('other', 'Is locker 12 free?', 'What about 40?'), type: 'multi-session' },
    ];
    const rows = await suiteRows('user-updates', { longmemeval });
    expect(rows).toMatchObject([
      { query: false, whole: 0 },
      { query: false, part: 0, whole: 3 },
      {
        query: true,
        part: 1,
        whole: 2,
        met: false,
        misses: [expect.stringMatching(/^stale.*missing: about 40/)],
      },
      { query: true, part: 1, whole: 3 },
    ]);
  });

  it('finds the words that give a value', () => {
    const message =
      'Which cable do I need? It was a long wait, but in the end the bank lent me $400,000. Thanks!';
    expect(valuePhrase(message, 'How much has the bank lent me?')).toBe('bank lent me $400,000.');
  });

  it('asks about a passing preference after ten later conversations', async () => {
    const passing = (id: string, said: string) => ({
      id,
      preference: said,
      said,
      question: 'Any ideas?',
      messages: [user(said), assistant('Noted.')],
    });
    const files = {
      'passing-preferences': [passing('kept', allergy), passing('lost', 'Is it raining?')],
      longmemeval: [{ question: 'Q?', sessions: [session(1, 'I live in Oslo.', [0])] }],
    };
    for (const benchmark of ['user-passing', 'user-passing-long'])
      expect(await suiteRows(benchmark, files)).toMatchObject([
        { part: 1, whole: 2, misses: [expect.stringMatching(/^lost/)] },
      ]);
  });

  it('replays a conversation while the others go on, with user memory and without', async () => {
    const later = [2, 3, 4, 5].map((day) => ({
      messages: [...session(day, `My sister lives in Oslo, at number ${day}.`).messages, ...chat(5)],
    }));
    const folder = scratchFolder();
    const longmemeval = [{ id: 'busy', question: 'Q?', sessions: [session(1, allergy, [0]), ...later] }];
    const rows = await suiteRows('user-cache', { longmemeval }, `--prompts ${folder}`);
    expect(rows.slice(0, 4)).toMatchObject([
      { measure: 'prefix reuse', goal: 0.9 },
      { measure: 'prompts with memories', part: 12, whole: 12 },
      { measure: 'prompts not broken', part: 12, whole: 12 },
      { measure: 'prefix reuse, with user memory off' },
    ]);
    const promptAt = (name: string) =>
      readFile(join(folder, 'user-cache', name, 'hybrid-16000-query-on', '1-busy-step-7.txt'), 'utf8');
    expect(await promptAt('memory-on')).toMatch(/peanuts[^]*at number 3/);
    expect(await promptAt('memory-off')).not.toMatch(/peanuts|at number 3/);
  });
});
