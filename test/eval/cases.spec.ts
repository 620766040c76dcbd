import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { writeJson } from '#contracts';
import { Filler, smallTalk } from '../../apps/cli/src/eval/cases/filler.js';
import { readCases } from '../../apps/cli/src/eval/cases/read-cases.js';
import { sessionsOf } from '../../apps/cli/src/eval/cases/sessions.js';
import { sampleOf } from '../../apps/cli/src/eval/suite/benchmark.js';
import { longMemEval } from '../../apps/cli/src/eval/suite/question-benchmarks.js';
import { scratchFolder } from '../cli/run.js';
import { assistant, chat, jsonLines, user, zipOf } from '../import/exports.js';
import { dated } from './conversations.js';

async function save(content: string | Buffer, name = 'cases.jsonl') {
  const path = join(scratchFolder(), name);
  await writeFile(path, content);
  return path;
}

const read = async (...records: unknown[]) => readCases([await save(jsonLines(records))]);
const kayak = (evidence: number[]) => dated('kayak', 'What is my kayak called?', 'Heron', evidence, chat(1));

describe('cases', () => {
  it("finds LongMemEval's evidence by its position in a session", async () => {
    const [mine, yours] = await read(kayak([0]), { ...kayak([1]), system: 'Be brief.' });
    expect(mine?.questions).toMatchObject([
      {
        evidence: ['My kayak is called Heron.'],
        isAboutAssistant: false,
        verbatimAnswer: 'Heron',
        category: 'single-session',
      },
    ]);
    expect(yours?.questions).toMatchObject([
      { evidence: ['Launch it at Pebble Cove.'], isAboutAssistant: true, verbatimAnswer: undefined },
    ]);
  });

  it('keeps sessions with ids in their case', async () => {
    const sessions = ['a', 'b'].map((id) => ({ id, messages: chat(1) }));
    const cases = await read({ sessions, questions: [{ question: 'Which?', facts: 'Answer 1.' }] });
    expect(cases.map(({ history, questions }) => [history.messages.length, questions.length])).toEqual([
      [4, 1],
    ]);
  });

  it('makes each session a conversation, with its time and the instructions', async () => {
    const [tested] = await read({ ...kayak([0]), system: 'Be brief.' });
    const conversations = sessionsOf(tested!);
    expect(conversations).toHaveLength(3);
    expect(conversations[1]?.messages).toMatchObject([
      { message: { content: 'Be brief.' } },
      { message: { content: 'My kayak is called Heron.' }, sentAt: '2024-03-02T09:00:00.000Z' },
      { message: { role: 'assistant' } },
    ]);
  });

  it('states a rule in turn 5 of 1,000', async () => {
    const [rule] = await read({ rule: 'Never call on Sundays.' });
    const messages = new Filler([smallTalk()])
      .around(rule!)
      .messages.map(({ message }) => writeJson(message));
    const turns = messages.filter((json) => JSON.parse(json).role === 'user');
    expect([turns.length, turns.findIndex((json) => json.includes('Sundays')) + 1]).toEqual([1000, 5]);
  });

  it('looks for a passing preference in the words that were said, after their chat', async () => {
    const messages = [user('Any tips? Buses make me queasy, by the way.'), assistant('Take the train.')];
    const said = 'Buses make me queasy, by the way.';
    const [passing] = await read({
      preference: 'I avoid buses.',
      said,
      question: 'How do I travel?',
      messages,
    });
    expect(passing?.questions).toMatchObject([{ facts: [said], expected: { text: 'I avoid buses.' } }]);
    const filled = new Filler([smallTalk()]).around(passing!).messages.map(({ message }) => message);
    expect([filled.slice(0, 2), filled.length]).toEqual([messages, 602]);
  });

  it.each([
    ['a bare list of messages', chat(2), 1],
    ['ShareGPT', [{ conversations: [{ from: 'human', value: 'Hi.' }] }], 1],
    ['a wrapped list', { data: [{ messages: chat(1) }, { messages: chat(2) }] }, 2],
  ])('reads %s as plain conversations', async (_, document, count) => {
    const cases = await readCases([await save(JSON.stringify(document))]);
    expect(cases.map(({ questions }) => questions)).toEqual(Array.from({ length: count }, () => []));
  });

  it.each([
    [kayak([2]), 'sessions[1].evidence: 2 is not the position'],
    [{ preference: 'Tea.', said: 'I like tea.', question: 'Q?', messages: chat(1) }, 'said: is in none'],
    [{ question: 'Q?', messages: chat(1) }, 'write `questions`'],
    [{ rule: ' ' }, 'rule: must not be blank'],
    [{ messages: [{ role: 'narrator', content: 'Once.' }] }, 'messages[0]'],
  ])('names the bad field (%#)', async (record, cause) => {
    await expect(read(record)).rejects.toThrow(cause);
  });

  it('samples the tuned and the held-out cases alike, at any distance', async () => {
    const path = await save(jsonLines(Array.from({ length: 16 }, () => kayak([0]))));
    const { cases, available } = await sampleOf(path, longMemEval, 4);
    expect([available, cases.filter(({ index }) => index % 2 === 0).length, cases.length]).toEqual([
      16, 2, 4,
    ]);
  });
});

describe('gzipped files', () => {
  const packed = gzipSync(jsonLines([kayak([0]), kayak([1])]));

  it('are read under any name, in a folder and in a zip', async () => {
    const folder = join(await save(packed, 'cases.jsonl.gz'), '..');
    const zip = await save(await zipOf({ 'cases.jsonl.gz': packed }), 'cases.zip');
    expect(await readCases([await save(packed, 'download'), folder, zip])).toHaveLength(6);
  });

  it('are refused when cut off', async () => {
    const path = await save(packed.subarray(0, -12));
    await expect(readCases([path])).rejects.toThrow('is a damaged or incomplete gzip file');
  });
});
