import { changesFile, type FileEffect } from './file-entries.js';
import { wordSet } from './line-text.js';
import {
  editsInPlace,
  effectsOf,
  effectsOfCode,
  interpreters,
  programOf,
  searchers,
} from './shell-effects.js';
import { pipelinesOf, spelled, type Command, type Pipeline } from './shell-syntax.js';

/** One pipeline of a script, by what it is for. */
export interface ShellStep {
  /**
   * A `change` alters something other than named files, as a commit does. `files` only reads or writes files, a
   * `look` prints what exists, and a `run` is any other program.
   */
  readonly kind: 'change' | 'files' | 'look' | 'run';
  /** Its first command, the same however it was redirected or filtered. */
  readonly command: string;
  /** The command with the filters that decide what its output shows. */
  readonly text: string;
  /** Its program and subcommand, such as `git commit`. */
  readonly family: string;
  readonly programs: readonly string[];
  readonly directory: string;
  readonly ownEffects: readonly FileEffect[];
  readonly redirects: readonly FileEffect[];
  /** Whether it ends in a program such as `grep`, for which exit code 1 is an answer and no failure. */
  readonly answersByExitCode: boolean;
}

const shells = wordSet('sh bash zsh dash pwsh powershell powershell.exe');
/** Words that stand before the real program. */
const prefixes = wordSet('sudo time env nohup exec timeout do then else if elif while until ! {');
const housekeeping = wordSet(
  'cd pushd popd echo printf export set unset source . sleep true : mkdir for done fi } exit wait',
);
const viewers = wordSet('cat head tail less more nl tee');
const lookers = wordSet(`
  ls find fd tree pwd which type date du df ps lsof whoami uname printenv test [ [[ pgrep
  cat head tail less more nl bat wc diff cmp stat file xxd od sort uniq cut sed gsed awk gawk jq yq get-content`);
const lookingSubcommands = wordSet(
  'status diff log logs show blame grep ls-files rev-parse ls list view ps get describe',
);
const changingSubcommands = wordSet(`
  commit push pull merge rebase reset revert cherry-pick checkout switch restore stash tag clone init
  install i add uninstall remove publish deploy apply create delete destroy migrate upgrade restart`);
const changingPrograms = wordSet('rm mv cp ln chmod chown kill patch rsync scp');
const comparers = wordSet('diff cmp test [ [[ which pgrep lsof');
const mostLoopValues = 50;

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

function subcommandsOf({ words }: Command): string[] {
  return words
    .slice(1, 8)
    .filter((word, index) => !word.startsWith('-') && !/^-[Cc]$/.test(words[index]!))
    .slice(0, 2);
}

function changesWorld(command: Command): boolean {
  const { words } = command;
  const program = programOf(command);
  if (words.some((word) => /^--(?:dry-run|help|list)/.test(word))) return false;
  if (program === 'curl') return words.some((word) => /^(?:-X)?(?:POST|PUT|PATCH|DELETE)$/.test(word));
  if (program === 'find' || program === 'xargs')
    return editsInPlace(words) || words.some((word) => word === '-delete' || changingPrograms.has(word));
  if (changingPrograms.has(program) || editsInPlace(words)) return true;
  if (lookers.has(program) || searchers.has(program) || housekeeping.has(program)) return false;
  const [first = '', second = ''] = subcommandsOf(command);
  // `git add` only prepares a commit, and `git tag` alone is a listing.
  if (program === 'git')
    return (
      changingSubcommands.has(first) &&
      first !== 'add' &&
      second !== 'list' &&
      (first !== 'tag' || second !== '')
    );
  return changingSubcommands.has(first) || changingSubcommands.has(second);
}

function kindOf(pipeline: Pipeline, ownEffects: readonly FileEffect[]): ShellStep['kind'] {
  const first = pipeline[0]!;
  const program = programOf(first);
  if (interpreters.test(program)) return changesWorld(first) ? 'change' : 'run';
  if (effectsOf(first).own.some(changesFile)) return 'files';
  if (!ownEffects.some(changesFile) && pipeline.some(changesWorld)) return 'change';
  if (program === '' || housekeeping.has(program)) return 'files';
  const isLooking =
    lookers.has(program) || searchers.has(program) || lookingSubcommands.has(subcommandsOf(first)[0] ?? '');
  if (!isLooking) return 'run';
  return effectsOf(first).own.length > 0 || first.heredoc !== '' ? 'files' : 'look';
}

/** The path as it was written, after the directory that the script changed to. */
function within(directory: string, path: string): string {
  return directory === '' || /^(?:[/~$]|\w:)/.test(path) ? path : `${directory.replace(/\/$/, '')}/${path}`;
}

/** What a script's earlier commands have set up for its later ones. */
class ShellState {
  directory = '';
  private readonly loopValues = new Map<string, string[]>();
  private readonly scripts = new Map<string, string>();

  follow(command: Command): void {
    const [program, operand, ...rest] = command.words;
    if (program === 'cd')
      this.directory = /^[.-]?$/.test(operand ?? '') ? '' : within(this.directory, operand!).slice(0, 1000);
    if (program === 'for' && operand) this.loopValues.set(`$${operand}`, rest.slice(1, 1 + mostLoopValues));
    for (const path of command.outputs) this.scripts.set(path, command.heredoc);
  }

  expanded(command: Command): Command {
    const expand = (word: string): string[] => this.loopValues.get(word) ?? [word];
    return { ...command, words: command.words.flatMap(expand), outputs: command.outputs.flatMap(expand) };
  }

  /** The files written by a script that an earlier command made, and that this one runs. */
  effectsOfScript(command: Command): FileEffect[] {
    return interpreters.test(programOf(command))
      ? effectsOfCode(this.scripts.get(command.words[1] ?? '') ?? '')
      : [];
  }

  located(effects: readonly FileEffect[]): FileEffect[] {
    return effects.map(({ verb, path, from }) => ({
      verb,
      path: within(this.directory, path),
      from: from && within(this.directory, from),
    }));
  }
}

/** A script in a heredoc is known by its start. */
function commandText(command: Command): string {
  const body = command.heredoc.slice(0, 1000).trim();
  return spelled(command.words) + (body === '' ? '' : ` << ${body}`);
}

function stepOf(written: Pipeline, state: ShellState): ShellStep {
  const pipeline = written.map((command) => state.expanded(command));
  const first = pipeline[0]!;
  const effects = pipeline.map(effectsOf);
  const ownEffects = state.located([...effects.flatMap(({ own }) => own), ...state.effectsOfScript(first)]);
  const filters = pipeline.slice(1).filter((command) => !viewers.has(programOf(command)));
  const answers = (command: Command): boolean =>
    searchers.has(programOf(command)) || comparers.has(programOf(command));
  return {
    kind: kindOf(pipeline, ownEffects),
    command: commandText(first),
    text: [first, ...filters].map(commandText).join(' | '),
    family: [programOf(first), ...subcommandsOf(first).slice(0, first.words[1] === 'run' ? 2 : 1)].join(' '),
    programs: pipeline.map(programOf),
    directory: state.directory,
    ownEffects,
    redirects: state.located(effects.flatMap(({ redirected }) => redirected)),
    answersByExitCode:
      answers(first) || answers(filters.at(-1) ?? first) || /^git (?:grep|diff)\b/.test(commandText(first)),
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
