import { describe, expect, it } from 'vitest';
import {
  assistant,
  imageBlock,
  pngBase64,
  render,
  text,
  toolResult,
  earlyFormats,
  toolUse,
  turnOf,
  user,
} from '../../testing/samples.js';
import { amidNoise, failureReports } from '../../testing/tool-outputs.js';
import { wordingV2 } from './v2.js';

const bulk = 'many words '.repeat(200);
const sizes = [0, 40, 80, 200];
const room = (tokens: number) => ({ tokens, isSmallest: tokens === 0, reference: '[The reference.]' });

const results = {
  ...Object.fromEntries(
    Object.entries(failureReports).map(([tool, { report }]) => [tool, amidNoise(report)]),
  ),
  json: JSON.stringify({ output: amidNoise('Error: "a" is missing'), metadata: { exit_code: 1 } }),
  line: `Größe 漢字 ${bulk}👨‍👩‍👧`,
};

const inputs = {
  edit: { path: 'src/date.ts', oldText: `a\n${bulk}`, newText: `"b"\n${bulk}`, all: false },
  argv: { command: ['bash', '-lc', bulk], timeout: 30 },
  rows: { rows: Array.from({ length: 90 }, (_, index) => ({ id: `row-${index}`, tags: ['a', 'b'] })) },
  numbers: { values: Array.from({ length: 300 }, (_, index) => index) },
  wide: Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`field${index}`, 'a value'])),
  array: [bulk],
};

// Old receipts are replayed byte for byte: a file of a released version is never updated.
describe('stubs of version 2', () => {
  it('have the recorded wording', async () => {
    const texts = Object.entries(results).flatMap(([name, output]) =>
      sizes.slice(1).map((size) => `# ${name} in ${size}\n${wordingV2.text(output, 'tool', room(size))}\n`),
    );
    const calls = Object.entries(inputs).flatMap(([name, input]) =>
      sizes.map((size) => {
        const call = { kind: 'call', id: 'a', name, arguments: JSON.stringify(input) } as const;
        return `# ${name} in ${size}\n${wordingV2.call(call, room(size)).arguments}\n`;
      }),
    );
    await expect([...texts, ...calls].join('\n')).toMatchFileSnapshot('../../testing/golden/stubs-v2.txt');
  });

  it('render the recorded bytes in each format', async () => {
    const stub = { version: 2, scope: 'all', maxTokens: 60, turn: 1, messageId: 'm-3' } as const;
    const stored = [
      user([text('Fix it.'), imageBlock(pngBase64(800, 800))]),
      assistant([text(`<think>Hm.</think>First ${bulk}last.`), toolUse('a', inputs.edit)]),
      user([{ ...toolResult('a', amidNoise(failureReports.vitest!.report)), is_error: true }]),
    ];
    const turn = turnOf('anthropic', stored, { 0: { stub }, 1: { stub }, 2: { stub } });
    const lines = earlyFormats.flatMap((format) => [`# ${format}`, ...render(format, [turn]).texts, '']);
    await expect(lines.join('\n')).toMatchFileSnapshot('../../testing/golden/stubs-v2-formats.txt');
  });
});
