import { posix } from 'node:path';
import { mostFilesPerCall, type FileEffect } from './file-entries.js';
import { looksLikeFile } from './file-tools.js';
import { wordSet } from './line-text.js';
import { effectsOfPatch } from './patches.js';
import { editsInPlace, isInterpreter, isSearcher, programOf } from './shell-programs.js';
import type { Command } from './shell-syntax.js';

const readers = wordSet(
  'cat head tail less more nl bat wc diff cmp stat file xxd od sort uniq cut get-content',
);
/** Their first operand is a program, and the rest are files. */
const streamEditors = wordSet('sed gsed awk gawk jq yq');

/** The options that take a value, which is then no operand. */
const searchOptions =
  /^(?:-[ABCefgmtT]|--(?:include|exclude|exclude-dir|glob|type|regexp|max-count|context))$/;
const editorOptions = /^(?:-[efFv]|-[a-z]{1,3}e|--expression)$/;
const countOptions = /^-[ncs]$/;
const noOptions = /^$/;

const writtenLiteral =
  /\bopen\(\s*([^\s,()]{1,300}),\s*(?:mode=)?['"][wa]|\b(?:writeFile|appendFile)(?:Sync)?\(\s*([^\s,()]{1,300}),|(?:Path\(([^\s,()]{1,300})\)|\b(\w{1,40}))\.write_(?:text|bytes)\(/g;
const assignedLiteral = /\b(\w{1,40}) ?= ?(?:(?:pathlib\.)?Path\()?['"]([^'"\n]{1,300})['"]/g;

function operandsOf(args: readonly string[], optionsWithValue: RegExp): string[] {
  return args.filter(
    (word, index) =>
      word !== '' && !word.startsWith('-') && !(index > 0 && optionsWithValue.test(args[index - 1]!)),
  );
}

/** The files of `grep` or `sed`, whose first operand is the pattern unless an option gave it. */
function filesAfterPattern(args: readonly string[], optionsWithValue: RegExp): string[] {
  const hasPattern = args.some(
    (word) => /^(?:-[a-z]{0,3}e|-f|--regexp|--expression)$/.test(word) && optionsWithValue.test(word),
  );
  return operandsOf(args, optionsWithValue).slice(hasPattern ? 0 : 1);
}

function each(verb: FileEffect['verb'], paths: readonly string[]): FileEffect[] {
  return paths.map((path) => ({ verb, path }));
}

function transfers(verb: 'moved' | 'copied', operands: readonly string[]): FileEffect[] {
  const sources = operands.slice(0, -1);
  const destination = operands.at(-1) ?? '';
  const isDirectory = sources.length > 1 || /(?:\/|^\.\.?)$/.test(destination);
  return sources.map((from) => {
    const path = isDirectory ? `${destination.replace(/\/$/, '')}/${posix.basename(from)}` : destination;
    return { verb, from, path };
  });
}

/** The files that a script in Python or JavaScript writes, where it names them in a literal or a plain variable. */
export function effectsOfCode(whole: string): FileEffect[] {
  const code = whole.slice(0, 2 ** 16);
  const assignments = [...code.matchAll(assignedLiteral)];
  const paths = [...code.matchAll(writtenLiteral)].slice(0, 50).flatMap((match) => {
    const target = match.slice(1).find((group) => group !== undefined)!;
    if (/^['"]/.test(target)) return target.slice(1, -1);
    return assignments.findLast((own) => own[1] === target && own.index < match.index)?.[2] ?? [];
  });
  return each('changed', paths);
}

function effectsOfGit([subcommand, ...args]: readonly string[], heredoc: string): FileEffect[] {
  const operands = operandsOf(args, /^(?:-s|--source)$/);
  if (subcommand === 'mv') return transfers('moved', operands);
  if (subcommand === 'rm' && !args.includes('--cached')) return each('deleted', operands);
  if (subcommand === 'apply' && !args.includes('--check')) return effectsOfPatch(heredoc);
  if (subcommand === 'restore' && !args.includes('--staged'))
    return each('changed', operands.filter(looksLikeFile));
  if (subcommand === 'checkout' && args.includes('--'))
    return each('changed', args.slice(args.indexOf('--') + 1).filter(looksLikeFile));
  return [];
}

function effectsOfProgram(command: Command): FileEffect[] {
  const program = programOf(command);
  const args = command.words.slice(1);
  if (readers.has(program))
    return each('read', operandsOf(args, /^(?:head|tail)$/.test(program) ? countOptions : /^-[dfkt]$/));
  if (isSearcher(command))
    return each('searched', filesAfterPattern(args, searchOptions).filter(looksLikeFile));
  if (streamEditors.has(program) || program === 'perl') {
    const files = filesAfterPattern(args, editorOptions);
    return editsInPlace(command.words) ? each('changed', files) : each('read', files.filter(looksLikeFile));
  }
  if (isInterpreter(command)) return effectsOfCode(command.heredoc || args.join(' '));
  switch (program) {
    case 'touch':
      return each('changed', operandsOf(args, /^-[dtr]$/));
    case 'rm':
    case 'unlink':
      return each('deleted', operandsOf(args, noOptions));
    case 'mv':
      return transfers('moved', operandsOf(args, noOptions));
    case 'cp':
      return transfers('copied', operandsOf(args, noOptions));
    case 'git':
      return effectsOfGit(args, command.heredoc);
    case 'apply_patch':
    case 'applypatch':
    case 'patch':
      return effectsOfPatch(command.heredoc || (args[0] ?? ''));
    default:
      return [];
  }
}

function isFileName(path: string): boolean {
  return path !== '' && !/^(?:\/dev\/|\d+$|\{\}|\$\{?\w+\}?$|\$\(.*\)$)|\n/.test(path.slice(0, 1000));
}

/** What a command does to files: by the program's own work, and by redirecting its input and output. */
export function effectsOf(command: Command): { own: FileEffect[]; redirected: FileEffect[] } {
  const teed = programOf(command) === 'tee' ? operandsOf(command.words.slice(1), noOptions) : [];
  const redirected = [...each('read', command.inputs), ...each('changed', [...command.outputs, ...teed])];
  return {
    own: effectsOfProgram(command)
      .slice(0, mostFilesPerCall)
      .filter(({ path }) => isFileName(path)),
    redirected: redirected.filter(({ path }) => isFileName(path)),
  };
}
