import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { sections } from './report/sections.js';
import { main, rowsOf } from './report/targets.js';
import { anyFaster, aThird, faster, judge, noTarget, under, within } from './report/verdict.js';
import { splitAt } from './report/write.js';

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const sectionsOf = (path: keyof typeof sections): string[] =>
  Object.keys(sections[path]).map((name) => splitAt(read(path), name)[1]!);

describe('the figures in the docs', () => {
  it.each(Object.entries(sections))('%s has markers for just the sections that a run writes', (path, own) => {
    const names = Array.from(read(path).matchAll(/<!-- bench:(\S+) -->/g), ([, name]) => name);
    expect(new Set(names)).toEqual(new Set(Object.keys(own)));
  });

  it('has in the README only figures that the benchmarks have', () => {
    const [headline] = sectionsOf('README.md');
    const quoted = headline!.match(/\d[\d,.]*(?= (ms|bytes|MB)\b)/g)!;
    const measured = sectionsOf('docs/benchmarks.md')
      .join('')
      .match(/\d[\d,]*(\.\d+)?/g);
    expect(quoted.length).toBeGreaterThan(1);
    expect(measured).toEqual(expect.arrayContaining(quoted));
  });

  it('refuses a section that has lost a marker', () => {
    const page = '<!-- bench:a -->1<!-- bench:b -->2<!-- /bench -->';
    expect(splitAt(page, 'b')[1]).toBe('2');
    for (const name of ['a', 'c']) expect(() => splitAt(page, name)).toThrow('markers');
  });
});

describe('a verdict', () => {
  it.each([
    [1, 8, faster(8), 'met'],
    [1, 7.999, faster(8), 'missed'],
    [8, 1, faster(8), 'missed'],
    [2, 2, faster(1), 'met'],
    [2, 2, anyFaster, 'missed'],
    [3, 1, within(3), 'met'],
    [3.001, 1, within(3), 'missed'],
    [499, 500, under, 'met'],
    [500, 500, under, 'missed'],
    [100, 300, aThird, 'met'],
    [99.9, 300, aThird, 'missed'],
    [9, 1, noTarget, ''],
  ])('judges %d against %d', (ours, theirs, target, result) => {
    expect(judge('Work', ours, theirs, 'ms', target).result).toBe(result);
  });

  it.each([undefined, null, Number.NaN, 0])('refuses the figure %s', (figure) => {
    expect(() => judge('Work', figure, 1, 'ms', within(2))).toThrow('Work');
    expect(() => judge('Work', 1, figure, 'ms', faster(2))).toThrow('Work');
  });

  it("compares equal lengths, against the faster of Mastra's configurations", () => {
    const contexts = (...times: number[]) => times.map((p50) => ({ context: { p50 } }));
    const largePrompt = {
      budget: 100_000,
      lengths: [300, 10_000],
      embedded: contexts(1, 2),
      mastraTokens: contexts(5, 90),
      mastraCount: contexts(7, 28),
    };
    expect(rowsOf(main, { figures: { largePrompt }, setup: { sizes: { turns: 10_000 } } })).toMatchObject([
      { measured: '2 against 28 ms', ratio: 14, target: '15 times faster', result: 'missed' },
    ]);
  });
});
