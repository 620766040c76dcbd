import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { formats, type Format } from '#contracts';
import { countTokens, type Stub } from '../../index.js';
import { problemsOf } from '../../testing/index.js';
import {
  assistant,
  chatCall,
  chatCalls,
  chatResult,
  outputItem,
  reasoningItem,
  render,
  turnOf,
  user,
} from '../../testing/samples.js';
import { amidNoise, failureReports } from '../../testing/tool-outputs.js';
import { jsonTreeOf, type JsonTree } from './json-tree.js';

const reference = '[Shortened. The whole is in turn 7, message m-3.]';
const referenceTokens = countTokens(reference) + 1;
const bulk = 'many words\n'.repeat(500);

function stubOf(maxTokens: number, version: Stub['version'] = 2) {
  return { stub: { version, scope: 'all', maxTokens, turn: 7, messageId: 'm-3' } } as const;
}

function shortResult(output: string, maxTokens: number): string {
  const turn = turnOf('openai', [chatCalls('a'), chatResult('a', output)], { 1: stubOf(maxTokens) });
  return JSON.parse(render('openai', [turn]).texts.at(-1)!).content;
}

function shortJson(input: unknown, maxTokens: number, version: Stub['version'] = 2): string {
  const call = chatCall('a', typeof input === 'string' ? input : JSON.stringify(input));
  const stored = [{ ...assistant(null), tool_calls: [call] }, chatResult('a')];
  const turn = turnOf('openai', stored, { 0: stubOf(maxTokens, version) });
  return JSON.parse(render('openai', [turn]).texts.at(-2)!).tool_calls[0].function.arguments;
}

describe('a stubbed result', () => {
  it.each(Object.entries(failureReports))(
    'keeps what failed under %s in 60 tokens',
    (_tool, { report, needed }) => {
      const stub = shortResult(amidNoise(report), 60);
      for (const words of [...needed, 'exited with code 1']) expect(stub).toContain(words);
      expect(stub).not.toContain('\u001b');
    },
  );

  it('gives the least room to the failing test, its assertion and the exit code', () => {
    const stub = shortResult(amidNoise(failureReports.vitest!.report), 40);
    expect(stub).toMatch(/parses leap years\n.*expected 28 to be 29\n…\n.*code 1\n\[Shortened/);
  });

  it('keeps its start and its end, and marks the cut', () => {
    const stub = shortResult(`The first line.\n${bulk}The last line.`, 40);
    expect(stub).toMatch(
      /^The first line\.\n(?:many words\n)+…\n(?:many words\n)+The last line\.\n\[Shortened/,
    );
  });

  it('finds the error lines of an output that is a string in JSON', () => {
    const output = amidNoise(failureReports.vitest!.report).replace(/Command exited.*/, '');
    const stub = shortResult(JSON.stringify({ output, metadata: { exit_code: 1 } }), 60);
    for (const words of ['parses leap years', 'expected 28 to be 29', '"exit_code":1'])
      expect(stub).toContain(words);
  });

  it('keeps both ends of 10 MB', () => {
    const stub = shortResult(`First.\n${bulk.repeat(1900)}FAIL parses leap years\n${bulk}Last.`, 60);
    expect(stub).toMatch(/^First\.\n[^]*FAIL parses leap years[^]*Last\.\n\[Shortened/);
  });

  it('is only the reference at its smallest', () => {
    expect(shortResult(amidNoise('Error: no'), 0)).toBe(reference);
  });

  it('stays within its tokens, and is cut between characters', () => {
    const family = '👨‍👩‍👧';
    const piece = fc.constantFrom(
      'word ',
      '\n',
      '\r\n',
      '漢字',
      family,
      'Error: bad ',
      '\nFAIL a test',
      '\u001b[31m',
      '   ',
      'Exit code 1\n',
    );
    const output = fc.array(piece, { minLength: 150, maxLength: 400 }).map((pieces) => pieces.join(''));
    fc.assert(
      fc.property(output, fc.nat(120), (text, maxTokens) => {
        const stub = shortResult(text, maxTokens);
        expect(stub.endsWith(reference)).toBe(true);
        expect(countTokens(stub)).toBeLessThanOrEqual(maxTokens + referenceTokens);
        expect(stub.replaceAll(family, '')).not.toMatch(/[👨👩👧\ufffd]|\u200d/u);
      }),
      { seed: 7, numRuns: 300 },
    );
  });
});

describe('shortened arguments', () => {
  const path = 'packages/calendar/src/parsing/leap-years.ts';
  const edit = { path, oldText: bulk, newText: bulk, replaceAll: false, line: 14 };

  it('keep their fields and short values, cut long strings, and hold the reference once', () => {
    const json = shortJson(edit, 60);
    expect(JSON.parse(json)).toEqual({
      ...edit,
      oldText: expect.stringMatching(/^many words[^]*… \[Shortened/),
      newText: expect.stringMatching(/^many words[^]*…$/),
    });
    expect(countTokens(json)).toBeLessThanOrEqual(60 + referenceTokens);
  });

  it('keep a path whole however little room they have', () => {
    expect(JSON.parse(shortJson({ content: bulk, path }, 1))).toEqual({ content: reference, path });
  });

  it('lose elements of a long array, which keeps their type', () => {
    const rows = Array.from({ length: 500 }, (_, index) => ({ id: `row-${index}`, size: index }));
    const short = JSON.parse(shortJson({ rows, path }, 60));
    expect(short.path).toBe(path);
    expect(short.rows.slice(0, -1)).toEqual(rows.slice(0, short.rows.length - 1));
    expect(short.rows.at(-1)).toEqual({ id: reference, size: short.rows.length - 1 });
  });

  it('do not respell numbers', () => {
    const numbers = '"id":12345678901234567890,"price":1.50,"far":1e400';
    expect(shortJson(`{${numbers},"note":${JSON.stringify(bulk)}}`, 40)).toContain(numbers);
  });

  it.each([
    [
      'thousands of fields',
      Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`field${index}`, index])),
    ],
    ['deep nesting', `${'{"inner":'.repeat(400)}1${'}'.repeat(400)}`],
    ['nesting too deep to read', `${'{"inner":'.repeat(9000)}1${'}'.repeat(9000)}`],
    ['a huge key', { [bulk]: 1 }],
    ['a huge number', `{"n":${'7'.repeat(9000)}}`],
    ['thousands of numbers', { values: Array.from({ length: 5000 }, (_, index) => index) }],
    ['an array', [bulk, bulk]],
    ['JSON that was cut off', `{"path":"a.ts","content":"${'word '.repeat(900)}`],
  ])('are a small JSON object for %s', (_case, input) => {
    for (const maxTokens of [0, 60]) {
      const json = shortJson(input, maxTokens);
      expect(Object.getPrototypeOf(JSON.parse(json))).toBe(Object.prototype);
      expect(json.split(reference)).toHaveLength(2);
      expect(countTokens(json)).toBeLessThan(130);
    }
  });

  it.each([
    { path, oldText: bulk, newText: bulk },
    { path, content: bulk },
    { command: ['bash', '-lc', bulk] },
    { command: bulk, timeout: 30 },
  ])('are at their smallest hardly larger than in version 1 (%#)', (input) => {
    expect(Object.keys(JSON.parse(shortJson(input, 0)))).toEqual(Object.keys(input));
    expect(countTokens(shortJson(input, 0))).toBeLessThanOrEqual(countTokens(shortJson(input, 0, 1)) + 8);
  });

  it('stay whole where the reference would only add to them', () => {
    const input = { from: path, to: `${path}.bak`, backup: `${path}.old`, mode: 'overwrite' };
    expect(JSON.parse(shortJson(input, 5))).toEqual(input);
  });

  it('are read as JSON.parse reads them', () => {
    const valueOf = (tree: JsonTree): unknown => {
      if (tree.type === 'object')
        return Object.fromEntries(tree.fields.map(([key, own]) => [key, valueOf(own)]));
      if (tree.type === 'array') return tree.items.map(valueOf);
      return tree.type === 'string' ? tree.value : JSON.parse(tree.json);
    };
    fc.assert(
      fc.property(fc.jsonValue(), fc.nat(2), (value, indent) => {
        const json = JSON.stringify(value, undefined, indent);
        expect(valueOf(jsonTreeOf(json))).toEqual(JSON.parse(json));
      }),
      { seed: 7, numRuns: 500 },
    );
  });

  const dialects: [Format, unknown[]][] = [
    [
      'openai',
      [
        {
          ...assistant(null),
          tool_calls: [{ id: 'a', type: 'custom', custom: { name: 'patch', input: bulk } }],
        },
        chatResult('a'),
      ],
    ],
    [
      'openai',
      [
        { ...assistant(null), function_call: { name: 'a', arguments: JSON.stringify({ bulk }) } },
        { role: 'function', name: 'a', content: 'ok' },
      ],
    ],
    [
      'openai-responses',
      [
        reasoningItem('rs_1'),
        { type: 'custom_tool_call', id: 'ctc_1', call_id: 'a', name: 'patch', input: bulk },
        { ...outputItem('a'), type: 'custom_tool_call_output' },
      ],
    ],
  ];

  it.each(formats)('give a small and valid prompt in %s from a call of any dialect', (format) => {
    for (const [from, stored] of dialects) {
      const prompt = render(format, [
        turnOf(from, [user('Go.'), ...stored], { 1: stubOf(40), 2: stubOf(40) }),
      ]);
      expect(problemsOf(format, prompt)).toEqual([]);
      expect(prompt.texts.join()).toContain(reference);
      expect(prompt.tokens).toBeLessThan(200);
    }
  });
});

describe('the two versions of a stub', () => {
  it('do not share a cached rendering', () => {
    const { messages } = turnOf('openai', [chatCalls('a'), chatResult('a', `${bulk}The end.`)]);
    const under = (version: Stub['version']) =>
      render('openai', [
        { kind: 'turn', messages: messages.map((own) => ({ ...own, ...stubOf(40, version) })) },
      ]);
    expect(under(1).texts.join()).not.toContain('The end.');
    expect(under(2).texts.join()).toContain('The end.');
  });
});
