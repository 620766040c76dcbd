import { countTokens, errorLinesOf, exitCodeOf, withoutEscapes, type ErrorLine } from '#messages';
import { brief } from './line-text.js';

/** An output is searched in stretches, so that the search of a huge one can stop early. */
const stretchLength = 2 ** 15;
const enoughErrorLines = 200;
const endCharacters = 2000;
/** A shorter piece of a line would tell nothing. */
const leastLineTokens = 8;

/** What harnesses and package managers put around a command's output. */
const framing = [
  /^(?:\([\w ]{0,30}no (?:output|content)\)|<\/?\w+>|```|> .*|Command executed\.|(?:Command )?output:)$/i,
  /^(?:Wall time|Chunk ID|Original token count|Total output lines|Command|Directory|\[Current working directory): /,
  /^[\w ]{1,20}: \((?:none|empty)\)$|^Shell cwd was reset/,
];
const passTally = /\b[1-9]\d* (?:tests? )?(?:passed|passing)\b|^[#ℹ] pass [1-9]|^OK\b|\b0 failures\b/;

/** The first error lines of an output of any size. */
export function findErrors(output: string): ErrorLine[] {
  const lines: ErrorLine[] = [];
  for (let start = 0; start < output.length && lines.length < enoughErrorLines;) {
    const stretch = output.slice(start, start + stretchLength);
    const isLast = start + stretch.length === output.length;
    const length = isLast ? stretch.length : stretch.lastIndexOf('\n') + 1 || stretch.length;
    lines.push(...errorLinesOf(withoutEscapes(stretch.slice(0, length))));
    start += length;
  }
  return lines;
}

function linesOf(text: string): string[] {
  return withoutEscapes(text)
    .split('\n')
    .map((line) => line.trim())
    .filter(
      (line) =>
        line !== '' && !framing.some((pattern) => pattern.test(line)) && exitCodeOf(line) === undefined,
    );
}

/** The lines at the start and at the end of an output. A short output's are the same. */
export function endsOf(output: string): { firstLines: string[]; lastLines: string[] } {
  const firstLines = linesOf(output.slice(0, endCharacters));
  return {
    firstLines,
    lastLines: output.length > endCharacters ? linesOf(output.slice(-endCharacters)) : firstLines,
  };
}

/** The line in which a test runner counts the tests that passed. */
export function passedTests(lines: readonly string[]): string | undefined {
  return lines.findLast((line) => passTally.test(line));
}

/** Tests that pass may log errors on purpose, so a count of passed tests outweighs those. */
export function showsFailure(errors: readonly ErrorLine[], lastLines: readonly string[]): boolean {
  const kinds = new Set(errors.map(({ kind }) => kind));
  return (
    kinds.has('test') || kinds.has('tally') || (kinds.has('error') && passedTests(lastLines) === undefined)
  );
}

/** As many lines as fit, on one. The first leaves some room to the second. */
export function joinedLines(lines: readonly string[], maxTokens: number): string {
  const kept: string[] = [];
  let left = maxTokens;
  for (const line of lines) {
    if (left < leastLineTokens) return `${kept.join('; ')}${kept.at(-1)?.endsWith('…') ? '' : '; …'}`;
    kept.push(brief(line, kept.length === 0 && lines.length > 1 ? Math.ceil(left * 0.7) : left));
    left -= countTokens(kept.at(-1)!) + 1;
  }
  return kept.join('; ');
}
