import { countTokens } from '#messages';
import { changesFile, doubtfulFileEntry, failedFileEntry, fileEntry } from './file-entries.js';
import { brief } from './line-text.js';
import { maxLineTokens, worths, type LogEntry } from './log-entry.js';
import type { Outcome } from './outcome.js';
import { blames, endingOf, type Ending } from './shell-ending.js';
import { joinedLines, passedTests } from './shell-output.js';
import { runsProgram, shellStepsOf, type ShellStep } from './shell-steps.js';
import type { ToolCall } from './tool-call.js';

const commandTokens = 26;
const directoryTokens = 10;
const leastOutputTokens = 14;
const listingTokens = 28;
const longestShortOutput = 160;

const scriptKeys = ['command', 'cmd', 'commands', 'CommandLine', 'script'];
const shellWord = /^(?:bash|sh|zsh|shell|powershell|terminal)$/;
const runWord = /^(?:cmd|commands?|exec|execute|run)$/;

/** A script, or a program with its arguments in a list. */
function scriptOf({ input, words }: ToolCall): string | string[] | undefined {
  const key = scriptKeys.find((own) => input[own] !== undefined);
  const value = input[key ?? ''];
  if (Array.isArray(value)) {
    const strings = value.filter((word) => typeof word === 'string');
    return key === 'commands' ? strings.join('\n') : strings;
  }
  if (typeof value !== 'string') return undefined;
  if (words.some((word) => shellWord.test(word))) return value;
  // A `script` may be in any language, and an editor's `command` is one word that picks an operation.
  return key !== 'script' && (/\s/.test(value) || words.some((word) => runWord.test(word)))
    ? value
    : undefined;
}

function headOf(steps: readonly ShellStep[]): string {
  const { directory } = steps.at(-1)!;
  // The root of a project is often spelled out in every command, and tells nothing.
  const place = directory === '' || /^[/~]/.test(directory) ? '' : ` in ${brief(directory, directoryTokens)}`;
  return `ran ${brief(steps.map(({ text }) => text).join(' && '), commandTokens)}${place}`;
}

function withOutput(head: string, separator: string, lines: readonly string[]): string {
  const room = Math.max(leastOutputTokens, maxLineTokens - countTokens(head));
  return lines.length === 0 ? head : `${head}${separator} ${joinedLines(lines, room)}`;
}

function topicOf({ command }: ShellStep): string {
  return `ran ${command.replace(/^npx /, '').replace(/^(npm|pnpm|yarn) run /, '$1 ')}`;
}

/** A commit that failed is settled by the next one, whatever its message. Tests are settled only by the same tests. */
function goalOf(step: ShellStep): string {
  return step.kind === 'change' ? `try ${step.family}` : topicOf(step);
}

/** Which of the steps failed is unknown, so the line names them all. Only a success of the last can settle it. */
function failedEntry(
  steps: readonly ShellStep[],
  { exitCode, reasons }: NonNullable<Ending['failure']>,
): LogEntry {
  const last = steps.at(-1)!;
  const text = withOutput(`${headOf(steps)}: ${exitCode ? `exit ${exitCode}` : 'failed'}`, ',', reasons);
  const worth = runsProgram(last) ? worths.failure : worths.search;
  return { topic: topicOf(last), text, worth, source: 'result', failedAt: goalOf(last) };
}

function unansweredEntry(steps: readonly ShellStep[]): LogEntry {
  const goal = goalOf(steps.at(-1)!);
  const text = `${headOf(steps)}: no result`;
  return { topic: `unanswered ${goal}`, text, worth: worths.attempt, source: 'call', failedAt: goal };
}

/** What the output of a program that succeeded tells, if anything. */
function tellingLines({ kind }: ShellStep, { firstLines, lastLines }: Ending): readonly string[] {
  const tally = kind === 'run' ? passedTests(lastLines) : undefined;
  if (tally !== undefined) return [tally];
  if (firstLines.join('').length <= longestShortOutput) return firstLines;
  return kind === 'change' ? firstLines.slice(0, 1) : [];
}

/** `ending` is absent where the output may be another step's. */
function succeededEntry(step: ShellStep, ending: Ending | undefined): LogEntry {
  const entry = { topic: topicOf(step), source: 'result', settles: goalOf(step) } as const;
  if (step.kind === 'look') {
    const answer = ending ? `: ${joinedLines(ending.firstLines, listingTokens) || 'nothing'}` : '';
    return { ...entry, text: headOf([step]) + answer, worth: worths.search };
  }
  const lines = ending ? tellingLines(step, ending) : [];
  const worth = step.kind === 'change' ? worths.change : worths.command;
  if (step.programs.length === 1)
    return { ...entry, text: withOutput(`${headOf([step])}: ok`, ',', lines), worth };
  // A filter may have hidden the errors, and the exit code with them.
  return {
    ...entry,
    text: withOutput(headOf([step]), ':', lines.length > 0 ? lines : ['no error shown']),
    worth,
  };
}

/** The first step that may have failed. Those before it are known to have run. */
function suspectAmong(steps: readonly ShellStep[], lines: readonly string[]): number {
  const blamed = steps.findIndex((step) => lines.some((line) => blames(line, step)));
  if (blamed >= 0) return blamed;
  return steps.some(runsProgram) ? steps.findIndex(runsProgram) : steps.length - 1;
}

function fileEntriesOfSuspect(step: ShellStep, reasons: readonly string[]): LogEntry[] {
  if (runsProgram(step))
    return step.effects.map((effect) =>
      // The shell opens a redirect whether or not the program then fails.
      step.redirects.has(effect) ? fileEntry(effect) : doubtfulFileEntry(effect, 'the command failed'),
    );
  // A program such as `cat` or `rm` goes on after one bad file, and names that one.
  const named = step.effects.map(({ path, from }) =>
    reasons.find((line) => line.includes((from ?? path).split('/').at(-1)!)),
  );
  const namesAny = named.some((reason) => reason !== undefined);
  return step.effects.map((effect, index) =>
    namesAny && named[index] === undefined && !step.redirects.has(effect) && !changesFile(effect)
      ? fileEntry(effect)
      : failedFileEntry(effect, named[index] ?? reasons.join('; ')),
  );
}

function fileEntriesAfterFailure(
  steps: readonly ShellStep[],
  ending: Ending,
  reasons: readonly string[],
): LogEntry[] {
  const suspect = suspectAmong(steps, [...reasons, ...ending.lastLines]);
  const later = steps.slice(suspect + 1).flatMap(({ effects }) => effects);
  return [
    ...steps.slice(0, suspect).flatMap(({ effects }) => effects.map(fileEntry)),
    ...fileEntriesOfSuspect(steps[suspect]!, reasons),
    ...later.map((effect) => doubtfulFileEntry(effect, 'an earlier command failed')),
  ];
}

/** The entries of a tool that runs commands in a shell, or undefined for any other tool. */
export function shellEntries(call: ToolCall, outcome: Outcome | undefined): LogEntry[] | undefined {
  const script = scriptOf(call);
  if (script === undefined) return undefined;
  const steps = shellStepsOf(script);
  if (steps.length === 0) return [];
  const effects = steps.flatMap((step) => step.effects);
  const programs = steps.filter(runsProgram);
  const commands = programs.length > 0 ? programs : steps.filter(({ kind }) => kind === 'look');

  if (!outcome) {
    const doubts = effects.map((effect) => doubtfulFileEntry(effect, 'no result'));
    return programs.length > 0 ? [...doubts, unansweredEntry(programs)] : doubts;
  }
  const ending = endingOf(steps, outcome);
  if (ending.failure) {
    const entries = fileEntriesAfterFailure(steps, ending, ending.failure.reasons);
    return commands.length > 0 ? [...entries, failedEntry(commands, ending.failure)] : entries;
  }
  const printing = steps.filter((step) => step.prints);
  const ownsOutput = (step: ShellStep): boolean =>
    printing.length === 1 || (runsProgram(step) && step === printing.at(-1));
  return [
    ...effects.map(fileEntry),
    ...commands.map((step) => succeededEntry(step, ownsOutput(step) ? ending : undefined)),
  ];
}
