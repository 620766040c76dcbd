import { posix } from 'node:path';
import { wordSet } from './line-text.js';
import type { Command } from './shell-syntax.js';

const housekeeping = wordSet(
  'cd pushd popd echo printf yes export set unset source . sleep true : mkdir for done fi } exit wait',
);
const searchers = wordSet('grep egrep fgrep rg ag ack');
const viewers = wordSet('cat head tail less more nl tee');
const comparers = wordSet('diff cmp test [ [[ which pgrep lsof');
/** Programs that only print, unless their options say otherwise. */
const printers = wordSet(`
  ls find fd tree pwd type date du df ps whoami uname printenv xargs bat wc stat file xxd od
  sort uniq cut tr column sed gsed awk gawk jq yq get-content`);
const printingSubcommands = wordSet(
  'status diff log logs show blame grep ls-files rev-parse ls list view ps describe',
);
const changingPrograms = wordSet('rm mv cp ln chmod chown kill patch rsync scp');
const changingSubcommands = wordSet(`
  commit push pull merge rebase reset revert cherry-pick checkout switch restore stash tag clone init
  install i add uninstall remove publish deploy apply create delete destroy migrate upgrade restart`);

export function programOf({ words }: Command): string {
  return posix.basename(words[0] ?? '').toLowerCase();
}

/** The first two words after the program, up to its first option. Git also takes options before them. */
function subcommandsOf(command: Command): string[] {
  let args = command.words.slice(1);
  while (programOf(command) === 'git' && args[0]?.startsWith('-'))
    args = args.slice(/^-[Cc]$/.test(args[0]) ? 2 : 1);
  const firstOption = args.findIndex((word) => word.startsWith('-'));
  return args.slice(0, firstOption < 0 ? 2 : Math.min(2, firstOption));
}

/** The program and its subcommand, such as `git commit` or `npm run deploy`. */
export function familyOf(command: Command): string {
  const subcommands = subcommandsOf(command);
  return [
    programOf(command),
    ...subcommands.slice(0, changingSubcommands.has(subcommands[0] ?? '') ? 1 : 2),
  ].join(' ');
}

export function isHousekeeping(command: Command): boolean {
  return command.words.length === 0 || housekeeping.has(programOf(command));
}

export function isSearcher(command: Command): boolean {
  return searchers.has(programOf(command));
}

export function isInterpreter(command: Command): boolean {
  return /^(?:python[\d.]*|node|ruby|deno|bun)$/.test(programOf(command));
}

/** Whether it shows all or one end of its input, and so does not change what that says. */
export function onlyPassesOn(command: Command): boolean {
  return viewers.has(programOf(command));
}

/** Whether its exit code 1 is an answer, such as "nothing found", and no failure. */
export function answersByExitCode(command: Command): boolean {
  const isGitQuery = programOf(command) === 'git' && /^(?:grep|diff)$/.test(subcommandsOf(command)[0] ?? '');
  const searchesEach = programOf(command) === 'xargs' && command.words.some((word) => searchers.has(word));
  return isGitQuery || searchesEach || isSearcher(command) || comparers.has(programOf(command));
}

/** Whether it does work of its own, rather than print what exists or set the shell up. */
export function isProgram(command: Command): boolean {
  const program = programOf(command);
  if ([searchers, viewers, comparers, printers].some((programs) => programs.has(program))) return false;
  return !isHousekeeping(command) && !printingSubcommands.has(subcommandsOf(command)[0] ?? '');
}

export function editsInPlace(words: readonly string[]): boolean {
  const start = words.findIndex((word) => /^(?:g?sed|perl|yq)$/.test(word));
  return start >= 0 && words.slice(start).some((word) => /^(?:-[0a-zE]{0,4}i|--in-?place)/.test(word));
}

/** Whether it commits, installs, deploys or the like, or changes files that it does not name. */
export function changesWorld(command: Command): boolean {
  const { words } = command;
  const program = programOf(command);
  if (words.some((word) => /^--(?:dry-run|help|list)/.test(word))) return false;
  if (program === 'curl') return words.some((word) => /^(?:-X)?(?:POST|PUT|PATCH|DELETE)$/.test(word));
  if (program === 'find' || program === 'xargs')
    return editsInPlace(words) || words.some((word) => word === '-delete' || changingPrograms.has(word));
  if (changingPrograms.has(program) || (!isSearcher(command) && editsInPlace(words))) return true;
  if (!isProgram(command)) return false;

  const [first = '', second = ''] = subcommandsOf(command);
  if (program !== 'git')
    return changingSubcommands.has(first) || (first !== 'test' && changingSubcommands.has(second));
  // `git add` only prepares a commit.
  const isListing =
    second === 'list' || (first === 'tag' && (words.at(-1) === 'tag' || words.includes('-l')));
  return changingSubcommands.has(first) && first !== 'add' && !isListing;
}
