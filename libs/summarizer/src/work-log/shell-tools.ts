import { countTokens, withoutEscapes, type ErrorLine } from '#messages';
import type { Steps } from '../text/steps.js';
import { changesFile, failedFileEntry, fileEntry, unansweredFileEntry } from './file-entries.js';
import { brief } from './line-text.js';
import { worths, type LogEntry } from './log-entry.js';
import { opensWithError, printedBy, type Outcome } from './outcome.js';
import { findingErrors, firstLines, joinedLines, lastLines, passedTests } from './shell-output.js';
import { shellStepsOf, type ShellStep } from './shell-steps.js';
import type { ToolCall } from './tool-call.js';

const lineTokens = 54;
const commandTokens = 28;
const directoryTokens = 14;
const leastOutputTokens = 14;
const longestShortOutput = 160;

const scriptKeys = ['command', 'cmd', 'commands', 'CommandLine', 'script'];
const shellWord = /^(?:bash|sh|zsh|shell|powershell|terminal|cmd|command|commands|exec|execute|run)$/;
const cutShort = /^\W?(?:command|process) (?:was )?(?:aborted|timed out|interrupted|killed)/i;

/** How a script ended. */
interface Ending {
  readonly output: string;
  readonly exitCode?: number;
  readonly errors: readonly ErrorLine[];
  readonly hasFailed: boolean;
}

function scriptOf({ input, words }: ToolCall): string | string[] | undefined {
  const key = scriptKeys.find((own) => input[own] !== undefined);
  const value = input[key ?? ''];
  if (Array.isArray(value)) {
    const strings = value.slice(0, 1000).filter((word) => typeof word === 'string');
    return key === 'commands' ? strings.join('\n') : strings;
  }
  if (typeof value !== 'string') return undefined;
  // In an editor's tool, `command` is one word that picks an operation.
  const isShell = words.some((word) => shellWord.test(word));
  return isShell || (key !== 'script' && /\s/.test(value)) ? value : undefined;
}

function runsProgram({ kind }: ShellStep): boolean {
  return kind === 'run' || kind === 'change';
}

/** Whether a line is a complaint of one of the step's own programs, such as `cp: a.txt: No such file`. */
function blames(line: string, { programs }: ShellStep): boolean {
  return programs.some((program) => program !== '' && line.startsWith(`${program}: `));
}

function* endingOf(steps: readonly ShellStep[], outcome: Outcome): Steps<Ending> {
  const { exitCode, isError } = outcome;
  const output = withoutEscapes(printedBy(outcome));
  const last = steps.at(-1)!;
  // What `cat` or `grep` prints is content, and may well be a log that is full of errors.
  const runs = steps.some(runsProgram);
  const errors = runs ? yield* findingErrors(output) : [];
  const complaints = firstLines(output).filter((line) => steps.some((step) => blames(line, step)));
  const ending = { output, exitCode, errors };

  const isAnswer = exitCode === 1 && last.answersByExitCode;
  if (exitCode && !isAnswer) return { ...ending, hasFailed: true };
  // After a pipe or a `;`, exit code 0 speaks only for the last program.
  if (
    exitCode === 0 &&
    steps.filter((step) => step.kind !== 'files' || step === last).length === 1 &&
    last.programs.length === 1
  )
    return { ...ending, hasFailed: false };
  const wasStopped = exitCode === undefined && (isError || cutShort.test(lastLines(output).at(-1) ?? ''));
  const wasRefused =
    exitCode === undefined &&
    output.length < 500 &&
    opensWithError(output) &&
    (runs || steps.some(changesFiles));
  // Tests that pass may log errors on purpose.
  const onlyLogs =
    passedTests(output) !== undefined && errors.every(({ kind }) => kind === 'error' || kind === 'detail');
  const showsErrors = errors.some(({ kind }) => kind !== 'detail') && !onlyLogs;
  const hasFailed = wasStopped || wasRefused || showsErrors || (!runs && complaints.length > 0);
  return { ...ending, exitCode: undefined, hasFailed };
}

function changesFiles({ ownEffects, redirects }: ShellStep): boolean {
  return [...ownEffects, ...redirects].some(changesFile);
}

function headOf(steps: readonly ShellStep[]): string {
  const { directory } = steps.at(-1)!;
  // The root of a project is often spelled out in every command, and tells nothing.
  const place = directory === '' || /^[/~]/.test(directory) ? '' : ` in ${brief(directory, directoryTokens)}`;
  return `ran ${brief(steps.map(({ text }) => text.slice(0, 1000)).join(' && '), commandTokens)}${place}`;
}

function roomAfter(head: string): number {
  return Math.max(leastOutputTokens, lineTokens - countTokens(head));
}

function reasonOf({ output, errors }: Ending, maxTokens: number): string {
  const lines = errors.length > 0 ? errors.map(({ text }) => text) : lastLines(output).slice(-2);
  return joinedLines(lines, maxTokens);
}

function topicOf({ command }: ShellStep): string {
  return `ran ${command}`;
}

/** A commit that failed is settled by the next one, whatever its message. Tests are settled only by the same tests. */
function goalOf(step: ShellStep): string {
  return step.kind === 'change' ? `try ${step.family}` : topicOf(step);
}

function failedEntry(steps: readonly ShellStep[], ending: Ending): LogEntry {
  const last = steps.at(-1)!;
  const head = `${headOf(steps)}: ${ending.exitCode ? `exit ${ending.exitCode}` : 'failed'}`;
  const text = [head, reasonOf(ending, roomAfter(head))].filter((part) => part !== '').join(', ');
  const worth = steps.some(runsProgram) ? worths.failure : worths.search;
  return { topic: topicOf(last), text, worth, source: 'result', failedAt: goalOf(last) };
}

/** What the output of a step that succeeded tells, if anything. */
function tellingLines(step: ShellStep, output: string): string[] {
  const tally = step.kind === 'run' ? passedTests(output) : undefined;
  if (tally !== undefined) return [tally];
  const lines = firstLines(output);
  if (step.kind === 'look') return lines;
  if (output.length <= longestShortOutput + 100 && lines.join('').length <= longestShortOutput) return lines;
  return step.kind === 'change' ? lines.slice(0, 1) : [];
}

function succeededEntry(step: ShellStep, output: string | undefined): LogEntry {
  const head = headOf([step]);
  const shown =
    output === undefined
      ? ''
      : joinedLines(
          tellingLines(step, output),
          step.kind === 'look' ? leastOutputTokens * 2 : roomAfter(head),
        );
  // A filter may have hidden the errors, and the exit code with them.
  const verdict = step.programs.length > 1 ? 'no error shown' : 'ok';
  const result =
    step.kind === 'look'
      ? shown || (output === undefined ? 'ok' : 'nothing')
      : [verdict, shown].filter((part) => part !== '').join(', ');
  const worth = step.kind === 'change' ? worths.change : step.kind === 'run' ? worths.command : worths.search;
  return { topic: topicOf(step), text: `${head}: ${result}`, worth, source: 'result', settles: goalOf(step) };
}

/** The entries for files of a script that failed. A step is known to have run only if nothing before it could fail. */
function fileEntriesAfterFailure(steps: readonly ShellStep[], ending: Ending): LogEntry[] {
  const complaints = [...firstLines(ending.output), ...lastLines(ending.output)];
  const blamed = steps.findIndex((step) => complaints.some((line) => blames(line, step)));
  const firstRun = steps.findIndex(runsProgram);
  const suspect = blamed >= 0 ? blamed : firstRun >= 0 ? firstRun : steps.length - 1;
  const reason = complaints.find((line) => blames(line, steps[suspect]!)) ?? reasonOf(ending, lineTokens);
  return steps.flatMap(({ ownEffects, redirects }, index) => {
    const effects = [...ownEffects, ...redirects];
    if (index < suspect) return effects.map(fileEntry);
    if (index > suspect)
      return effects
        .filter(changesFile)
        .map((effect) => unansweredFileEntry(effect, 'an earlier command failed'));
    if (runsProgram(steps[index]!)) {
      // The shell opens a redirect, and `tee` its file, whether or not the program then fails.
      const isSure = steps[index]!.programs.includes('tee');
      return [
        ...redirects.map(fileEntry),
        ...ownEffects.map((effect) =>
          isSure ? fileEntry(effect) : unansweredFileEntry(effect, 'the command failed'),
        ),
      ];
    }
    const named = effects.filter(({ path, from }) => reason.includes(from ?? path));
    return effects.map((effect) =>
      named.length > 0 && !named.includes(effect) ? fileEntry(effect) : failedFileEntry(effect, reason),
    );
  });
}

/** The entries of a tool that runs commands in a shell, or undefined for any other tool. */
export function* loggingShell(call: ToolCall, outcome: Outcome | undefined): Steps<LogEntry[] | undefined> {
  const script = scriptOf(call);
  if (script === undefined) return undefined;
  const steps = shellStepsOf(script);
  if (steps.length === 0) return [];
  const effects = steps.flatMap(({ ownEffects, redirects }) => [...ownEffects, ...redirects]);
  const programs = steps.filter(runsProgram);
  const commands = programs.length > 0 ? programs : steps.filter(({ kind }) => kind === 'look');
  yield;

  if (!outcome) {
    const entries = effects.map((effect) => unansweredFileEntry(effect));
    if (programs.length === 0) return entries;
    const goal = goalOf(programs.at(-1)!);
    const text = `${headOf(programs)}: no result`;
    return [
      ...entries,
      { topic: `unanswered ${goal}`, text, worth: worths.attempt, source: 'call', failedAt: goal },
    ];
  }
  const ending = yield* endingOf(steps, outcome);
  if (ending.hasFailed)
    return [
      ...fileEntriesAfterFailure(steps, ending),
      ...(commands.length > 0 ? [failedEntry(commands, ending)] : []),
    ];
  // The output is that of all the steps, so it is shown only with the last.
  const succeeded = commands.map((step) =>
    succeededEntry(step, step === commands.at(-1) ? ending.output : undefined),
  );
  return [...effects.map(fileEntry), ...succeeded];
}
