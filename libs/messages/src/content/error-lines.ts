// Stubs of version 2 keep what this file finds, so its results are frozen with renderer 2 of libs/context.

/** From the most telling to the least: a failing test, an error's message, what was expected, and a tally. */
export const errorKinds = ['test', 'error', 'detail', 'tally'] as const;

/** A stretch of a text, without the white space around it. */
export interface Excerpt {
  readonly start: number;
  readonly text: string;
}

export interface ErrorLine extends Excerpt {
  readonly kind: (typeof errorKinds)[number];
}

/** Only so much of a line is read, which also bounds the work of every pattern. */
const longestLine = 400;
const mostLinesOfKind = 50;
/** A harness states the exit code this near to the start or the end of a result. */
const exitCodeReach = 400;

/** Every error line holds one of these. Searching for them is much faster than testing each line. */
const hint =
  /err|fail|exception|fatal|panic|assert|expected|received|actual|left:|right:|not ok|not found|no such|denied|fault|traceback|undefined ref|\*\*\*|[✗✕×✖✘❌●]|^E {2}/gim;

/** The first pattern that matches a trimmed line gives its kind. */
const patterns: readonly (readonly [ErrorLine['kind'], RegExp])[] = [
  // Counts, and what a build tool or a package manager adds after the error itself.
  ['tally', /^(?:npm (?:ERR!|error)|make(?:\[\d+\])?: \*\*\*|Traceback \(most recent|FAILED \(|FAIL$)/],
  ['tally', /^[^a-z]{0,80}(?:(?:Tests?|Test \w+|Found|test result)\b.{0,60})?\b[1-9]\d* (?:fail|errors?\b)/],
  ['tally', /^(?:[#ℹ] fail [1-9]|\d+ (?:examples?|tests?|runs|passed), .{0,40}\b[1-9]\d* fail|BUILD FAIL)/],
  ['tally', /^(?:✖ \d+ problems? |✖ failing tests:|Tests run: .{0,40}(?:Failures|Errors): [1-9])/],

  ['test', /^(?:--- |\[ *)?FAIL(?:ED)?(?: *\]|:)?\s+[^\s=]/],
  ['test', /^(?:[✗✕×✖✘❌] |● .* › |not ok \d|\(fail\) |rspec \.\/|Failed \S+ \[\d)/],
  ['test', /(?:\.\.\. (?:FAIL|FAILED|ERROR)|\S FAILED(?: +\[ *\d+%\])?|<<< (?:FAILURE|ERROR)!)$/],

  // `TypeError: …`, `java.io.IOException: …` and `Error [ERR_X]: …`
  ['error', /^(?:Uncaught |Caused by: )?(?:[\w$]+\.)*(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?(?::|$)/],
  // `error: …`, `error[E0308]: …`, and the same after a file's name and line.
  ['error', /^(?:\S.{0,200}?(?:[\w)]:|\d -) )?(?:fatal )?error(?:\[\w+\]| [A-Z]+\d+)?: \S/],
  ['error', /^(?:fatal: |panic: |thread .* panicked at |Exception in thread |Failure\/Error: |E {2,}\S)/],
  ['error', /^(?:\d+:\d+ +error |\S+\.go:\d+:\d+: )/],
  // A log's level, perhaps after a time.
  ['error', /^[^a-z]{0,40}\b(?:ERROR|FATAL)\b[\]:]?(?: +[^\s=]|\w)/],
  ['error', /: (?:No such file or directory|Permission denied|command not found|not found$)/],
  ['error', /^Segmentation fault|: undefined reference to /],

  ['detail', /^(?:[-+] )?(?:Expected|Received|Actual)\b[\w ]{0,20}:|^(?:expected|actual|left|right): /],
  ['detail', /^(?:assertion\b.*\bfailed|expect\(received\))/],
];

/** A line of source code can look like an error, as `error: string;` does. It is indented, and ends like code. */
const sourceCode = /^\s.*[;,{(]\s*$/;

/** After these lines comes the one that says what failed, in words that no pattern could know. */
const announcements: readonly (readonly [ErrorLine['kind'], RegExp])[] = [
  ['test', /^\d+ failing$/],
  ['error', /^--- FAIL: |^thread .* panicked at .*:$|^(?:Assertion)?Error\b.*:$/],
];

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
    const announced = announcements.find(([, pattern]) => pattern.test(line.text))?.[0];
    if (announced) add(announced, nextLine(text, end));
  }
  return [...found.values()];
}

/** The first line of each kind, then the second of each, and so on: a test's name comes with its assertion. */
export function mostTellingFirst(lines: readonly ErrorLine[]): ErrorLine[] {
  const [tests, errors, details, tallies] = errorKinds.map((kind) =>
    lines.filter((line) => line.kind === kind),
  );
  const ordered: (ErrorLine | undefined)[] = [];
  for (let index = 0; index < mostLinesOfKind; index++) {
    // Details come in pairs: what was expected, and what was received.
    ordered.push(tests![index], errors![index], details![2 * index], details![2 * index + 1]);
    if (index === 0) ordered.push(tallies![0]);
  }
  return [...ordered, ...tallies!.slice(1)].filter((line) => line !== undefined);
}

const exitCodeLine =
  /^[[(<]?(?:error: )?(?:(?:the )?(?:command|process|script)\b[a-z ]{1,30})?(?:exit(?:ed)?(?: with)?[ _]?(?:code|status)|return[ _]?code)[:=>]? ?(-?\d{1,10})\b/gim;
const exitCodeField = /"(?:exit_?code|exit_?status|return_?code)": ?(-?\d{1,10})\b/gi;

/** The exit code that a harness put before or after a command's output, in words or as a field of JSON. */
export function exitCodeOf(text: string): (Excerpt & { readonly code: number }) | undefined {
  const tailStart = Math.max(0, text.length - exitCodeReach);
  for (const pattern of [exitCodeField, exitCodeLine]) {
    const first = [...text.slice(0, exitCodeReach).matchAll(pattern)].at(0);
    const match = first ?? [...text.slice(tailStart).matchAll(pattern)].at(-1);
    if (match)
      return { start: match.index + (first ? 0 : tailStart), text: match[0], code: Number(match[1]) };
  }
  return undefined;
}
