import { once } from 'node:events';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { runNode, spawnNode } from '../cli/run.js';
import { chat, jsonLines, user } from '../import/exports.js';
import { lacks } from '../support/needs.js';
import { type ModelCall, ScriptedModel } from '../support/scripted-model.js';
import { builtCommand, TestServer } from '../support/server.js';

const example = 'examples/eval/cases.json';

let server: TestServer;
let model: ScriptedModel;
beforeAll(async () => {
  [server, model] = await Promise.all([TestServer.start(), ScriptedModel.start()]);
});
afterEach(() => void model.calls.splice(0));
afterAll(() => Promise.all([server.close(), model.close()]));

const stored = async () => (await server.client.listConversations()).conversations;

/** However a run ends, it leaves nothing on the server. */
async function evaluate(cases: unknown[], args: string, env?: Record<string, string>) {
  const words = [
    builtCommand,
    'eval',
    '-',
    '--url',
    server.url,
    '--json',
    ...args.split(' ').filter(Boolean),
  ];
  const { code, stdout, stderr } = await runNode(words, { input: jsonLines(cases), env });
  expect(await stored()).toEqual([]);
  return { code, stderr, ...(stdout && JSON.parse(stdout)) };
}

const locker = {
  id: 'locker',
  messages: [
    { ...user('The locker has the number 4412.'), id: 'm1' },
    ...chat(40),
    user('The gate is blue.'),
  ],
  questions: [
    { question: 'Which number has the locker?', answer: 4412, evidence: ['m1'], category: 'old' },
    { question: 'Which colour has the gate?', answer: 'blue', category: 'new' },
  ],
};

describe('turnlog eval', () => {
  it('gives the same figures on every run, though ids are random', async () => {
    const run = () => evaluate([locker, { ...locker, id: 'twin' }], '--strategy hybrid --budget 300,400,500');
    const [first, second] = [await run(), await run()];
    expect(first.results).toHaveLength(6);
    expect(second.results).toEqual(first.results);
  });

  it('runs the example with no server, and leaves no file', async () => {
    const TMPDIR = await mkdtemp(join(tmpdir(), 'turnlog-'));
    const env = { TMPDIR, TURNLOG_DATABASE: join(TMPDIR, 'real.db') };
    const { code, stdout } = await runNode([builtCommand, 'eval', example, '--filler-turns', '100'], { env });
    expect([code, await readdir(TMPDIR)]).toEqual([0, []]);
    await rm(TMPDIR, { recursive: true });
    expect(stdout).toMatch(/^window +4000 +off +0\.0% \(0 of 7\)/m);
    expect(stdout).toMatch(/^hybrid +4000 +on +100\.0% \(7 of 7\)/m);
  });

  it('scores each strategy and budget, and fails below the threshold', async () => {
    const args = '--strategy window,trim --budget 5 --budget 4000 --query off --threshold 60% --misses';
    const { code, results, shortfalls } = await evaluate([locker], args);
    expect(results).toMatchObject([
      { strategy: 'window', budget: 5, reached: 0, budgetTooSmall: 2 },
      { strategy: 'trim', budget: 5, reached: 0, budgetTooSmall: 2 },
      {
        strategy: 'window',
        rate: 0.5,
        categories: { old: { questions: 1, reached: 0 }, new: { questions: 1, reached: 1 } },
        misses: [{ case: 'locker', missing: ['The locker has the number 4412.'] }],
      },
      { strategy: 'trim', rate: 1, misses: [] },
    ]);
    expect([code, shortfalls.length]).toEqual([1, 3]);
  });

  it('passes at the threshold, under the given settings', async () => {
    const args = '--strategy window --query off --threshold 1 --settings {"keepTurns":50}';
    expect(await evaluate([locker], args)).toMatchObject({ code: 0, ok: true });
  });

  it.each([
    [
      [locker, { ...locker, questions: [{ question: 'Q?', evidence: ['m9'] }] }],
      '',
      'line 2: questions[0].evidence',
    ],
    [[locker, { messages: chat(1) }], '', '--filler'],
    [[{ messages: chat(1) }, locker], '', 'line 2: is a case'],
    [[{ messages: chat(1) }], '--threshold 50%', 'plain chats'],
    [[], '', 'holds no case'],
    [[locker], '--budget 4,000', 'write 4000'],
    [[locker], '--answer-threshold 0.5', 'need --model'],
  ])('refuses bad input before it starts (%#)', async (cases, args, cause) => {
    expect(await evaluate(cases, args)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  });

  it('writes nothing with a key that could not delete it', async () => {
    const keyed = await TestServer.start();
    try {
      const admin = keyed.clientWith((await keyed.client.createKey({ scopes: ['admin', 'read'] })).key);
      const { key } = await admin.createKey({ scopes: ['read', 'write'] });
      expect(await evaluate([locker], `--url ${keyed.url}`, { TURNLOG_API_KEY: key })).toMatchObject({
        code: 5,
      });
      expect((await admin.listConversations()).conversations).toEqual([]);
    } finally {
      await keyed.close();
    }
  });
});

describe('with a model', () => {
  const asking = (provider = 'openai') =>
    `--query off --model m --provider ${provider} --base-url ${model.baseUrl}`;

  /** It knows the locker only from its prompt, and words the colour so that a judge is needed. */
  function reader({ body, request }: ModelCall) {
    if (body.model === 'judge') return { text: request.includes('azure') ? 'Yes.' : 'No.' };
    if (request.includes('colour')) return { text: 'It is azure.' };
    return { text: JSON.stringify(body).includes('4412') ? 'Number 4412.' : 'I do not know.' };
  }

  it.each(['openai', 'anthropic'])('asks and grades through the API of %s', async (provider) => {
    model.next({ status: 429, headers: { 'retry-after': '0' } }).always(reader);
    const args = `${asking(provider)} --judge judge --strategy trim,window --answer-threshold 0.9`;
    const { code, results, shortfalls } = await evaluate([locker], args, { TURNLOG_EVAL_API_KEY: 'sk-test' });
    expect(results).toMatchObject([{ answers: { asked: 2, right: 2 } }, { answers: { asked: 2, right: 1 } }]);
    expect([code, shortfalls]).toEqual([1, [expect.stringMatching(/^window.*50\.0% of replies/)]]);
    for (const { protocol, headers } of model.calls) {
      expect([protocol, headers.authorization ?? headers['x-api-key']]).toEqual([
        provider,
        expect.stringContaining('sk-test'),
      ]);
    }
  });

  it('stops when the model refuses, and does not show the key', async () => {
    model.always({ status: 401, message: 'The key sk-test is wrong.' });
    const { code, stderr } = await evaluate([locker], asking(), { TURNLOG_EVAL_API_KEY: 'sk-test' });
    expect(code).toBe(7);
    expect(stderr).toMatch(/answered 401.*The key \[key] is wrong/);
  });

  it('cleans up after Ctrl-C', async () => {
    model.always('times-out');
    const child = spawnNode([builtCommand, 'eval', example, '--url', server.url, ...asking().split(' ')]);
    await model.called();
    expect(await stored()).toHaveLength(1);
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([7, null]);
    expect(await stored()).toEqual([]);
  });
});

describe.skipIf(lacks('../shared/data'))('the sample data', () => {
  it('is read as it is', async () => {
    const data = (name: string) => `../shared/data/${name}.jsonl`;
    const common = [
      '--url',
      server.url,
      '--json',
      '--limit',
      '1',
      '--query',
      'off',
      '--strategy',
      'trim',
      '--budget',
      '200000',
    ];
    const filler = ['--filler', data('locomo'), '--filler', data('tau-bench')];
    for (const args of [[data('locomo')], [data('preferences'), ...filler]]) {
      const { stdout } = await runNode([builtCommand, 'eval', ...args, ...common]);
      const [{ rate, meanTokens }] = JSON.parse(stdout).results;
      expect(rate).toBe(1);
      expect(meanTokens).toBeGreaterThan(10_000);
    }
  });
});
