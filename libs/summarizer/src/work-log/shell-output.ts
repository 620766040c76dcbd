import { errorLinesOf, exitCodeOf, mostTellingFirst, type ErrorLine } from '#messages';
import type { Steps } from '../text/steps.js';
import { brief } from './line-text.js';

const charactersPerStep = 2 ** 15;
const enoughErrorLines = 200;
const endCharacters = 2000;

/** What harnesses put around a command's output. */
const framing =
  /^(?:\(no (?:output|content)\)|<\/?\w+>|Output:|(?:Wall time|Chunk ID|Original token count|Total output lines): .*)$/i;
const passTally = /\b[1-9]\d* (?:tests? )?(?:passed|passing)\b|^[#ℹ] pass [1-9]|^OK\b|\b0 failures\b/;

/** The error lines of an output of any size. */
export function* findingErrors(output: string): Steps<ErrorLine[]> {
  const lines: ErrorLine[] = [];
  for (let start = 0; start < output.length && lines.length < enoughErrorLines;) {
    const stretch = output.slice(start, start + charactersPerStep);
    const isLast = start + stretch.length === output.length;
    const length = isLast ? stretch.length : stretch.lastIndexOf('\n') + 1 || stretch.length;
    lines.push(...errorLinesOf(stretch.slice(0, length)));
    start += length;
    yield;
  }
  return mostTellingFirst(lines);
}

function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !framing.test(line) && exitCodeOf(line) === undefined);
}

export function firstLines(output: string): string[] {
  return linesOf(output.slice(0, endCharacters));
}

export function lastLines(output: string): string[] {
  return linesOf(output.slice(-endCharacters));
}

/** The line in which a test runner counts the tests that passed. */
export function passedTests(output: string): string | undefined {
  return lastLines(output).findLast((line) => passTally.test(line));
}

/** Several lines on one. The first gets more room, but leaves some to the second. */
export function joinedLines(lines: readonly string[], maxTokens: number): string {
  const tokensEach = lines.length > 1 ? Math.ceil(maxTokens * 0.7) : maxTokens;
  return brief(
    lines
      .slice(0, 10)
      .map((line) => brief(line, tokensEach))
      .join('; '),
    maxTokens,
  );
}
