import { describe, expect, it } from 'vitest';
import { amidNoise, failureReports } from '../testing/tool-outputs.js';
import { errorLinesOf, exitCodeOf, mainErrorLines } from './error-lines.js';
import { withoutEscapes } from './terminal.js';

describe('error lines', () => {
  it.each(Object.entries(failureReports))('say what failed under %s', (_tool, { report, needed }) => {
    const output = withoutEscapes(amidNoise(report));
    const lines = errorLinesOf(output);
    const main = mainErrorLines(lines).map(({ text }) => text);
    for (const words of needed) expect(main.join('\n')).toContain(words);
    for (const { start, text } of lines) expect(output.slice(start, start + text.length)).toBe(text);
    expect(lines.filter(({ text }) => text.includes('✓'))).toEqual([]);
  });

  it.each([
    '  error: string;',
    '    throw new TypeError("no date");',
    'export class DateError extends Error {',
    '  onError: (error) => log(error),',
    'console.error("date.c:1: error: bad");',
    'The error is shown when a test has failed.',
    'const ERROR = 3',
    'FAILED = "failed"',
    'Tests: 0 failed, 81 passed',
    'Found 0 errors.',
    'test result: ok. 81 passed; 0 failed; 0 ignored',
    '  ✓ shows 2 errors at once',
    '  ✓ 3 failed logins lock the account',
    'ok 7 - Error: is printed in red',
    'tests/test_errors.py::test_failed_login PASSED',
    'src/error.ts',
    'Error: (none)',
  ])('do not include %j', (line) => {
    expect(errorLinesOf(`start\n${line}\nend`)).toEqual([]);
  });

  it('are bounded in number and length, and do not repeat', () => {
    const many = Array.from({ length: 5000 }, (_, index) => `Error: number ${index} ${'x'.repeat(1000)}`);
    const lines = errorLinesOf(['Error: again', 'Error: again', ...many, 'FAIL at last'].join('\n'));
    expect(lines).toHaveLength(51);
    expect(Math.max(...lines.map(({ text }) => text.length))).toBe(400);
    expect(lines.at(-1)).toMatchObject({ kind: 'test', text: 'FAIL at last' });
  });

  it('fall back on a tally', () => {
    expect(mainErrorLines(errorLinesOf('Found 3 errors in 2 files.'))).toMatchObject([{ kind: 'tally' }]);
  });
});

describe('an exit code', () => {
  const output = 'a line of output\n'.repeat(100);

  it.each([
    [`${output}\nCommand exited with code 2`, 2],
    [`Exit code 127\n${output}`, 127],
    [`Exit code: 0\nWall time: 1 seconds\nOutput:\n${output}exit status 1`, 0],
    [`Chunk ID: 1\nProcess exited with code -1\n${output}`, -1],
    [`${output}[The command completed with exit code 3.]`, 3],
    [`<returncode>4</returncode>\n${output}`, 4],
    [JSON.stringify({ output, metadata: { exit_code: 5 } }), 5],
    [JSON.stringify({ exitCode: 6, stdout: output }), 6],
  ])('is read before or after the output (%#)', (text, code) => {
    expect(exitCodeOf(text)?.code).toBe(code);
  });

  it.each([
    'process.exitCode = 1;',
    'It stops with exit code 1 on a bad flag.',
    `${output}Exit code 1\n${output}`,
  ])('is not read from content (%#)', (text) => {
    expect(exitCodeOf(text)).toBeUndefined();
  });
});
