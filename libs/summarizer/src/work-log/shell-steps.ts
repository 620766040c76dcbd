import { changesFile, type FileEffect } from './file-entries.js';
import { wordSet } from './line-text.js';
import { effectsOf, effectsOfCode } from './shell-effects.js';
import {
  answersByExitCode,
  changesWorld,
  familyOf,
  isHousekeeping,
  isInterpreter,
  isProgram,
  onlyPassesOn,
  programOf,
} from './shell-programs.js';
import { pipelinesOf, spelled, type Command, type Pipeline } from './shell-syntax.js';

/** One pipeline of a script, by what it is for. */
export interface ShellStep {
  /**
   * A `change` alters something other than named files, as a commit does. `files` only reads or writes files, a
   * `look` prints what exists, and a `run` is any other program.
   */
  readonly kind: 'change' | 'files' | 'look' | 'run';
  /** Its main command, the same however it was redirected or filtered. */
  readonly command: string;
  /** The command with the filters that decide what its output shows. */
  readonly text: string;
  /** Its program and subcommand, such as `git commit`. */
  readonly family: string;
  readonly programs: readonly string[];
  readonly directory: string;
  readonly effects: readonly FileEffect[];
  /** Those of its effects that the shell or `tee` has, whatever becomes of the program. */
  readonly redirects: ReadonlySet<FileEffect>;
  /** Whether it may add to the script's output. */
  readonly prints: boolean;
  /** Whether it ends in a program such as `grep`, for which exit code 1 is an answer and no failure. */
  readonly answersByExitCode: boolean;
}

const shells = wordSet('sh bash zsh dash pwsh powershell powershell.exe');
/** Words that stand before the real program. */
const prefixes = wordSet('sudo time env nohup exec timeout do then else if elif while until ! {');
const mostLoopValues = 50;
const mostWords = 200;
const longestCommand = 2000;

export function runsProgram({ kind }: ShellStep): boolean {
  return kind === 'run' || kind === 'change';
}

/** The command from its real program on, without assignments and wrappers such as `sudo`. */
function withoutPrefixes(command: Command): Command {
  const start = command.words.findIndex(
    (word) => !prefixes.has(word) && !/^(?:\w{1,100}=|\d{1,6}[smh]?$)/.test(word),
  );
  return { ...command, words: start < 0 ? [] : command.words.slice(start) };
}

/** The script that a command such as `bash -lc '…'` runs. */
function innerScript(command: Command): string | undefined {
  const flag = command.words.findIndex((word) => /^-(?:[a-z]{0,3}c|Command)$/.test(word));
  return shells.has(programOf(command)) && flag > 0 ? command.words[flag + 1] : undefined;
}

function flattened(pipelines: readonly Pipeline[], depth = 0): Pipeline[] {
  return pipelines.flatMap((pipeline) => {
    const commands = pipeline.map(withoutPrefixes);
    const script = depth < 2 ? innerScript(commands[0]!) : undefined;
    return script === undefined ? [commands] : flattened(pipelinesOf(script), depth + 1);
  });
}

/** The path as it was written, after the directory that the script changed to. */
function within(directory: string, path: string): string {
  return directory === '' || /^(?:[/~$]|\w:)/.test(path) ? path : `${directory.replace(/\/$/, '')}/${path}`;
}

/** What a script's earlier commands have set up for its later ones. */
class ShellState {
  directory = '';
  private readonly loopValues = new Map<string, string[]>();
  /** By the name of each file that was written, the files that it would write if it were run. */
  private readonly scripts = new Map<string, FileEffect[]>();

  follow(command: Command): void {
    const [program, operand, ...rest] = command.words;
    if (program === 'cd')
      this.directory = /^[.-]?$/.test(operand ?? '') ? '' : within(this.directory, operand!).slice(0, 1000);
    if (program === 'for' && operand) this.loopValues.set(`$${operand}`, rest.slice(1, 1 + mostLoopValues));
    const [output] = command.outputs;
    if (output !== undefined) this.scripts.set(output, effectsOfCode(command.heredoc));
  }

  expanded(command: Command): Command {
    const expand = (word: string): string[] => this.loopValues.get(word) ?? [word];
    return {
      ...command,
      words: command.words.slice(0, mostWords).flatMap(expand).slice(0, mostWords),
      outputs: command.outputs.slice(0, mostWords).flatMap(expand).slice(0, mostWords),
    };
  }

  /** The files written by a script that an earlier command made, and that this one runs. */
  effectsOfScript(command: Command): FileEffect[] {
    return isInterpreter(command) ? (this.scripts.get(command.words[1] ?? '') ?? []) : [];
  }

  located(effects: readonly FileEffect[]): FileEffect[] {
    return effects.map(({ verb, path, from }) => ({
      verb,
      path: within(this.directory, path),
      from: from && within(this.directory, from),
    }));
  }
}

function kindOf(pipeline: Pipeline, main: Command, ownEffects: readonly FileEffect[]): ShellStep['kind'] {
  if (isInterpreter(main)) return changesWorld(main) ? 'change' : 'run';
  if (ownEffects.some(changesFile)) return 'files';
  if (pipeline.some(changesWorld)) return 'change';
  if (isProgram(main)) return 'run';
  return isHousekeeping(main) || ownEffects.length > 0 || main.heredoc !== '' ? 'files' : 'look';
}

/** A script in a heredoc is known by its start. */
function commandText(command: Command): string {
  const body = command.heredoc.slice(0, longestCommand).trim();
  const words = command.words.map((word) => word.slice(0, longestCommand));
  return (spelled(words) + (body === '' ? '' : ` << ${body}`)).slice(0, longestCommand);
}

function stepOf(written: Pipeline, state: ShellState): ShellStep {
  const pipeline = written.map((command) => state.expanded(command));
  // In `echo y | npm init`, the first command only feeds the one that matters.
  const mainIndex = Math.max(0, pipeline.findIndex(isProgram));
  const main = pipeline[mainIndex]!;
  const effects = pipeline.map(effectsOf);
  const ownEffects = state.located([...effects.flatMap(({ own }) => own), ...state.effectsOfScript(main)]);
  const redirects = state.located(effects.flatMap(({ redirected }) => redirected));
  const filters = pipeline.slice(mainIndex + 1).filter((command) => !onlyPassesOn(command));
  const kind = kindOf(pipeline, main, ownEffects);
  return {
    kind,
    command: commandText(main),
    text: [main, ...filters].map(commandText).join(' | '),
    family: familyOf(main),
    programs: pipeline.slice(mainIndex).map(programOf),
    directory: state.directory,
    effects: [...ownEffects, ...redirects],
    redirects: new Set(redirects),
    prints: kind !== 'files' || ownEffects.some((effect) => !changesFile(effect)),
    answersByExitCode: answersByExitCode(filters.at(-1) ?? main),
  };
}

/** The steps of a script, or of a program with its arguments in a list. */
export function shellStepsOf(script: string | string[]): ShellStep[] {
  const pipelines =
    typeof script === 'string'
      ? pipelinesOf(script)
      : [[{ words: script, inputs: [], outputs: [], heredoc: '' }]];
  const state = new ShellState();
  return flattened(pipelines).map((pipeline) => {
    const step = stepOf(pipeline, state);
    state.follow(pipeline[0]!);
    return step;
  });
}
