import { mainErrorLines } from '#messages';
import { changesFile } from './file-entries.js';
import { opensWithError, printedBy, type Outcome } from './outcome.js';
import { endsOf, findErrors, passedTests, showsFailure } from './shell-output.js';
import { runsProgram, type ShellStep } from './shell-steps.js';

/** How a script ended. */
export interface Ending {
  readonly firstLines: readonly string[];
  readonly lastLines: readonly string[];
  readonly failure?: {
    /** Absent where the harness gave none, or a pipe hid it. */
    readonly exitCode?: number;
    /** The lines that say why. */
    readonly reasons: readonly string[];
  };
}

const cutShort = /^\W?(?:command|process) (?:was )?(?:aborted|timed out|interrupted|killed)/i;
const longestRefusal = 500;

/** Whether a line is a complaint of one of the step's own programs, such as `cp: a.txt: No such file`. */
export function blames(line: string, { programs }: ShellStep): boolean {
  return programs.some((program) => program !== '' && line.startsWith(`${program}: `));
}

/** After a pipe or a `;`, the exit code speaks only for the last program. */
function exitCodeSpeaksForAll(steps: readonly ShellStep[]): boolean {
  return steps.at(-1)!.programs.length === 1 && !steps.slice(0, -1).some(runsProgram);
}

export function endingOf(steps: readonly ShellStep[], outcome: Outcome): Ending {
  const { exitCode, isError } = outcome;
  const output = printedBy(outcome);
  const ends = endsOf(output);
  const lastLine = ends.lastLines.at(-1) ?? '';
  if (exitCode === 0 && exitCodeSpeaksForAll(steps)) return ends;

  // What `cat` or `grep` prints is content, and may well be a log that is full of errors.
  const runs = steps.some(runsProgram);
  const errors = runs ? findErrors(output) : [];
  const fileSteps = steps.filter((step) => !runsProgram(step));
  const complaints = ends.firstLines.filter((line) => fileSteps.some((step) => blames(line, step)));
  const reasons =
    [mainErrorLines(errors).map(({ text }) => text), complaints, ends.lastLines.slice(-2)].find(
      (own) => own.length > 0,
    ) ?? [];

  const isAnswer = exitCode === 1 && steps.at(-1)!.answersByExitCode;
  if (exitCode && !isAnswer) return { ...ends, failure: { exitCode, reasons } };
  if (exitCode === undefined && cutShort.test(lastLine)) return { ...ends, failure: { reasons: [lastLine] } };

  const acts = runs || steps.some(({ effects }) => effects.some(changesFile));
  const isRefusal = acts && output.length < longestRefusal && opensWithError(output);
  const wasRefused = isError || (isRefusal && passedTests(ends.lastLines) === undefined);
  const hasFailed =
    (exitCode === undefined && wasRefused) || showsFailure(errors, ends.lastLines) || complaints.length > 0;
  return hasFailed ? { ...ends, failure: { reasons } } : ends;
}
