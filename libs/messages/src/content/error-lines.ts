// Stubs of version 2 keep what this file finds, so its results are frozen with renderer 2 of libs/context.

/** A stretch of a text, without the white space around it. */
export interface Excerpt {
  readonly start: number;
  readonly text: string;
}

export interface ErrorLine extends Excerpt {
  /** A failing test's name, an error's message, what an assertion expected or received, or only a sign of failure. */
  readonly kind: 'test' | 'error' | 'detail' | 'tally';
}

/** Only so much of a line is read, which also bounds the work of every pattern. */
const longestLine = 400;
const mostLinesOfKind = 50;
/** A harness states the exit code this near to the start or the end of a result. */
const exitCodeReach = 400;

/** Every error line holds one of these. Searching for them is much faster than testing each line. */
const hint =
  /err|fail|exception|fatal|panic|assert|expected|received|actual|left:|right:|not ok|not found|no such|denied|fault|traceback|undefined ref|rspec|\*\*\*|[✗✕×✖✘❌●]|^E {2}/gim;

/** The first pattern that matches a trimmed line gives its kind. */
const patterns: readonly (readonly [ErrorLine['kind'], RegExp])[] = [
  // Counts, and what tools print before or after the error itself.
  ['tally', /^(?:npm (?:ERR!|error)|make(?:\[\d+\])?: \*\*\*|Traceback \(most recent|FAILED \(|FAIL$)/],
  ['tally', /^[= ]{0,80}(?:(?:Tests?|Found|test result)\b.{0,60}\b)?[1-9]\d* (?:fail|errors?\b)/],
  ['tally', /^(?:[#ℹ] fail [1-9]|\d+ (?:examples?|tests?|runs|passed), .{0,40}\b[1-9]\d* fail|BUILD FAIL)/],
  ['tally', /^(?:✖ \d+ problems? |✖ failing tests:|Tests run: .{0,40}(?:Failures|Errors): [1-9])/],
  ['tally', /^thread .* panicked at .*:$/],

  ['test', /^(?:--- |\[ *)?FAIL(?:ED)?(?: *\]|:)?\s+[^\s=]/],
  ['test', /^(?:[✗✕×✖✘❌] |● .* › |not ok \d|\(fail\) |rspec \.\/|Failed \S+ \[\d)/],
  ['test', /(?:\.\.\. (?:FAIL|FAILED|ERROR)|\S FAILED(?: +\[ *\d+%\])?|<<< (?:FAILURE|ERROR)!)$/],

  // `TypeError: …`, `java.io.IOException: …` and `Error [ERR_X]: …`
  [
    'error',
    /^(?:Uncaught |Caused by: )?(?:[\w$]+\.)*(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?(?::(?! \(none\))|$)/,
  ],
  // `error: …`, `error[E0308]: …`, and the same after a file's name and line.
  ['error', /^(?:[^"'`]{1,200}?(?:[\w)]:|\d -) )?(?:fatal )?error(?:\[\w+\]| [A-Z]+\d+)?: \S/],
  ['error', /^(?:fatal: |panic: |thread .* panicked at |Exception in thread |Failure\/Error: |E {2,}\S)/],
  ['error', /^(?:\d+:\d+ +error |\S+\.go:\d+:\d+: )/],
  // A log's level, perhaps after a time.
  ['error', /^[^a-z]{0,40}\b(?:ERROR|FATAL)\b[\]:]?(?: +[^\s=]|\w)/],
  ['error', /: (?:No such file or directory|Permission denied|command not found|not found$)/],
  ['error', /^Segmentation fault|^assertion\b.*\bfailed|: undefined reference to /],

  ['detail', /^(?:[-+] )?(?:Expected|Received|Actual)\b[\w ]{0,20}:|^(?:expected|actual|left|right): /],
];

/** A line of source code can look like an error, as `error: string;` does. It is indented, and ends like code. */
const sourceCode = /^\s.*[;,{(]\s*$/;

/** A test file's name alone. The names of its failing tests follow it, and tell more. */
const failingFile = /^FAIL +\S+\.\w+(?: \(.*\))?$/;

/** After these lines comes the one that says what failed, in words that no pattern could know. */
const announcesError = /^--- FAIL: |^thread .* panicked at .*:$|^(?:Assertion)?Error\b.*:$/;
/** Mocha lists a failing test after its count, under the name of each suite that it is in. */
const mochaFailure = /^ *\d+ failing\s+1\) (?:.*\n){0,5}? *(\S.*):(?=\n)/;

function lineAround(text: string, index: number): { start: number; end: number } {
  const end = text.indexOf('\n', index);
  return { start: text.lastIndexOf('\n', index) + 1, end: end < 0 ? text.length : end };
}

function excerptAt(text: string, start: number, end: number): Excerpt {
  const line = text.slice(start, Math.min(end, start + longestLine)).replace(/[\ud800-\udbff]$/, '');
  return { start: start + line.length - line.trimStart().length, text: line.trim() };
}

function nextLine(text: string, from: number): Excerpt | undefined {
  const offset = text.slice(from, from + longestLine).search(/\S/);
  return offset < 0 ? undefined : excerptAt(text, from + offset, lineAround(text, from + offset).end);
}

function mochaTestAt(text: string, start: number): Excerpt | undefined {
  const match = mochaFailure.exec(text.slice(start, start + longestLine));
  return match ? { start: start + match[0].length - match[1]!.length - 1, text: match[1]! } : undefined;
}

/**
 * The lines in which compilers, test runners and shells report errors, in order and without repeats. A line that
 * merely holds the word "error" is not one. The text must have no terminal escapes.
 */
export function errorLinesOf(text: string): ErrorLine[] {
  const found = new Map<string, ErrorLine>();
  const counts = { test: 0, error: 0, detail: 0, tally: 0 };
  const add = (kind: ErrorLine['kind'] | undefined, line: Excerpt | undefined): void => {
    if (!kind || !line || found.has(line.text) || counts[kind] === mostLinesOfKind) return;
    counts[kind] += 1;
    found.set(line.text, { ...line, kind });
  };

  hint.lastIndex = 0;
  for (let match = hint.exec(text); match; match = hint.exec(text)) {
    const { start, end } = lineAround(text, match.index);
    hint.lastIndex = end;
    const line = excerptAt(text, start, end);
    const kind = patterns.find(([, pattern]) => pattern.test(line.text))?.[0];
    if (!kind || sourceCode.test(text.slice(start, line.start + line.text.length))) continue;
    add(kind, line);
    if (announcesError.test(line.text)) add(kind === 'error' ? 'detail' : 'error', nextLine(text, end));
    if (kind === 'tally') add('test', mochaTestAt(text, start));
  }
  return [...found.values()];
}

/** The lines that best say what went wrong: the first failing test, the first error and its details, or else a tally. */
export function mainErrorLines(lines: readonly ErrorLine[]): ErrorLine[] {
  const first = (kind: ErrorLine['kind'], count: number): ErrorLine[] =>
    lines.filter((line) => line.kind === kind).slice(0, count);
  const tests = first('test', mostLinesOfKind);
  const test = tests.find(({ text }) => !failingFile.test(text)) ?? tests[0];
  // Details come in pairs: what was expected, and what was received.
  const main = [...(test ? [test] : []), ...first('error', 1), ...first('detail', 2)];
  return main.length > 0 ? main : first('tally', 1);
}

const exitCodeLine =
  /^[[(<]?(?:error: )?(?:(?:the )?(?:command|process|script)\b[a-z ]{1,30})?(?:exit(?:ed)?(?: with)?[ _]?(?:code|status)|return[ _]?code)[:=>]? ?(-?\d{1,10})\b/gim;
const exitCodeField = /"(?:exit_?code|exit_?status|return_?code)": ?(-?\d{1,10})\b/gi;

/** The exit code that a harness put before or after a command's output, in words or as a field of JSON. */
export function exitCodeOf(text: string): (Excerpt & { readonly code: number }) | undefined {
  const tailStart = Math.max(0, text.length - exitCodeReach);
  for (const pattern of [exitCodeLine, exitCodeField]) {
    const first = [...text.slice(0, exitCodeReach).matchAll(pattern)].at(0);
    const match = first ?? [...text.slice(tailStart).matchAll(pattern)].at(-1);
    if (match)
      return { start: match.index + (first ? 0 : tailStart), text: match[0], code: Number(match[1]) };
  }
  return undefined;
}
