import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { convertMessages, restoreMessage } from '#messages';
import { scratchFolder, turnlog } from '../cli/run.js';
import { assistant, chat, jsonLines, user } from '../import/exports.js';
import { lacks } from '../support/needs.js';
import { TestServer } from '../support/server.js';
import { agent, dated } from './conversations.js';

let server: TestServer;
beforeAll(async () => void (server = await TestServer.start()));
afterAll(() => server.close());

async function run(path: string, args: string, input?: string) {
  const ran = await turnlog(['eval', path, '--url', server.url, ...args.split(' ')], { input });
  expect((await server.client.listConversations()).conversations).toEqual([]);
  return ran;
}

async function evaluate(records: unknown[], args: string) {
  const { stdout, stderr, code } = await run('-', `--json --misses ${args}`, jsonLines(records));
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

const kayaks = [
  dated('mine', 'What is my kayak called?', 'Heron', [0], chat(40)),
  dated('yours', 'Where did you say to launch it?', 'Pebble Cove', [1], chat(40)),
];

describe('questions', () => {
  it('lose their evidence and their answers when the budget cuts them off', async () => {
    const { results } = await evaluate(kayaks, '--strategy trim --query off --budget 4000,200');
    expect(results).toMatchObject([
      { reached: 2, aboutAssistant: { part: 1, whole: 1 }, verbatimAnswers: { part: 2, whole: 2 } },
      { reached: 0, aboutAssistant: { part: 0, whole: 1 }, verbatimAnswers: { part: 0, whole: 2 } },
    ]);
  });

  it('need their evidence in one piece, but not their facts', async () => {
    const whole = 'The key is under the mat. The alarm is off.';
    const apart = [user('The alarm is off.'), assistant('Good.'), user('The key is under the mat.')];
    const scattered = {
      messages: [{ ...user(whole), id: 'm1' }, ...chat(40), ...apart],
      questions: [
        { question: 'Where is the key?', evidence: 'm1' },
        { question: 'Is the alarm on?', facts: whole },
      ],
    };
    const args = '--strategy window --query off';
    expect((await evaluate([scattered], args)).results).toMatchObject([
      { reached: 1, misses: [{ question: 'Where is the key?' }] },
    ]);
    expect((await evaluate([scattered], `${args} --evidence sentences`)).results).toMatchObject([
      { reached: 2 },
    ]);
  });

  it('never send a rule as its own query', async () => {
    const folder = scratchFolder();
    const args = `--strategy trim --query on --filler-turns 20 --budget 4000,300 --prompts ${folder}`;
    const { results } = await evaluate([{ id: '../sundays', rule: 'Never call on Sundays.' }], args);
    expect(results).toMatchObject([{ reached: 1 }, { reached: 0 }]);
    const text = await readFile(join(folder, 'trim-300-query-on', '1-sundays-question-1.txt'), 'utf8');
    expect(text).toMatch(/^# .*tokens\.\n# missing: Never call on Sundays\.\n\n========/);
  });
});

describe('a replay', () => {
  it('shows the prefix that a window loses on every turn', async () => {
    const { results, replays } = await evaluate(
      [{ messages: chat(30) }],
      '--strategy trim,window --query off',
    );
    const [trim, window] = replays;
    expect([results, replays.length]).toEqual([[], 2]);
    expect(trim).toMatchObject({ steps: 30, broken: 0, joined: false, prefixReuseWhenFull: { whole: 0 } });
    expect(trim.prefixReuse.rate).toBeGreaterThan(0.9);
    expect(window.prefixReuse.rate).toBeLessThan(trim.prefixReuse.rate - 0.1);
    expect(window.budgetUsed.rate).toBeLessThan(trim.budgetUsed.rate);
  });

  it('shows the files and the tokens that an agent loses in a small budget', async () => {
    const { replays } = await evaluate([agent], '--strategy trim --query off --budget 8000,500,5');
    const [roomy, roomyJoined, tight, tightJoined, tiny] = replays;
    for (const score of [roomy, roomyJoined]) {
      expect(score).toMatchObject({
        changedFiles: { part: 23, whole: 23 },
        nextFiles: { part: 1, whole: 1 },
        misses: [],
      });
      expect(score.keptOnContinue).toBeUndefined();
    }
    expect(tight).toMatchObject({ joined: false, broken: 0, nextFiles: { part: 0, whole: 1 } });
    expect(tight.changedFiles.rate).toBeLessThan(0.5);
    expect(tight.misses.at(-1).faults).toContain('used next, and not named: src/parser.ts');
    expect(tightJoined.keptOnContinue.points).toBeGreaterThan(10);
    expect(tiny).toMatchObject({ steps: 24, budgetTooSmall: 24, changedFiles: { part: 0, whole: 23 } });
  });

  it('shows the turn that is lost on "continue"', async () => {
    const args = '--strategy window --settings {"keepTurns":1} --query off --budget 500';
    const [, { keptOnContinue }] = (await evaluate([agent], args)).replays;
    expect(keptOnContinue.worst).toBeLessThanOrEqual(keptOnContinue.mean);
    expect(keptOnContinue.mean).toBeLessThan(0.5);
  });

  it.each(['anthropic', 'ai-sdk', 'openai-responses'] as const)(
    'reads the same calls in %s',
    async (format) => {
      const read = agent.messages.map((message) => restoreMessage('openai', JSON.stringify(message)));
      const messages = convertMessages(read, format)
        .flat()
        .map((json) => JSON.parse(json));
      const { replays } = await evaluate([{ format, messages }], '--strategy trim --query off --budget 1200');
      const expected = { steps: 24, broken: 0, changedFiles: { whole: 23 }, nextFiles: { whole: 1 } };
      expect(replays).toMatchObject([
        expected,
        { ...expected, keptOnContinue: { points: expect.any(Number) } },
      ]);
    },
  );

  it('writes its prompts as text, and prints a table', async () => {
    const folder = scratchFolder();
    const args = `--strategy trim --query on --budget 8000 --prompts ${folder}`;
    const { stdout } = await run('-', args, jsonLines([agent]));
    expect(stdout).toMatch(/^trim +8000 +on +joined +24 +0 .* 100\.0% \(23 of 23\)/m);
    const prompts = join(folder, 'trim-8000-query-on');
    expect(await readdir(prompts)).toHaveLength(40);
    const text = await readFile(join(prompts, '1-agent-step-2.txt'), 'utf8');
    expect(text).toContain('# query: Fix the parser.');
    expect(text).toMatch(/=== assistant\nedit_file\(.*src\/parser\.ts.*\)\n\n=+ tool\nSaved\.\n$/);
  });
});

describe('the suite', () => {
  it('gives the tuned and the held-out part apart, and marks a goal that is missed', async () => {
    const folder = scratchFolder();
    const near = dated('near', 'What is my kayak called?', 'Heron', [0], chat(2));
    const far = dated('far', 'What is my kayak called?', 'Heron', [0], chat(40));
    await writeFile(join(folder, 'longmemeval.jsonl'), jsonLines([near, far, near, near]));
    const args = '--suite --only longmemeval --strategy window --misses';
    const [{ rows }] = JSON.parse((await run(folder, `${args} --json`)).stdout).benchmarks;
    expect(rows[0]).toMatchObject({
      rate: 0.75,
      met: false,
      tuned: { part: 2, whole: 2 },
      heldOut: { part: 1, whole: 2 },
      misses: [expect.stringMatching(/^far \(held out.*My kayak is called Heron/)],
    });
    expect((await run(folder, args)).stdout).toMatch(/75\.0% \(3 of 4\) +88% MISSED/);
  });

  it.each([
    ['--suite', 'there is no longmemeval.jsonl'],
    ['--suite --budget 100', 'cannot be used with'],
    ['--suite --only nothing', 'Expected longmemeval'],
    ['--only locomo', 'needs --suite'],
  ])('refuses %s before it starts', async (args, cause) => {
    expect(await run(scratchFolder(), args)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(cause),
    });
  });

  it.skipIf(lacks('../shared/data'))('runs on a folder that holds its data', async () => {
    const { stdout } = await run('../shared/data', '--only passing,airline --limit 1 --json');
    expect(JSON.parse(stdout).benchmarks).toMatchObject([
      { name: 'passing', cases: 1, available: 222, rows: [{ whole: 1 }, { whole: 1 }] },
      { name: 'airline', cases: 1, available: 100, rows: [{ met: true }, { met: true }] },
    ]);
  });
});
