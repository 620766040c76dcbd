import { objectsOf } from '#messages';
import {
  changesFile,
  failedFileEntry,
  fileEntry,
  mostFilesPerCall,
  doubtfulFileEntry,
  type FileEffect,
} from './file-entries.js';
import { spacedName } from './line-text.js';
import type { LogEntry } from './log-entry.js';
import { failureToEdit, failureToRead, type Outcome } from './outcome.js';
import { effectsOfPatch } from './patches.js';
import { textArgument, type Fields, type ToolCall } from './tool-call.js';
import { actionOf, isChange } from './verbs.js';

const pathKey = /(?:^| )(?:path|file|filename|filepath|file name)s?$/;
/** An argument that holds a file's new text makes a call a change, whatever the tool's name says. */
const newTextKey =
  /^(?:new (?:text|str|string|source|content)|file text|code edit|edits|replacement\w*( chunks)?)$/;
const contentKey = /^(?:contents?|text|diff|patch)$/;
const sourceKeys = ['source', 'src', 'from', 'source_path', 'sourcePath', 'old_path', 'oldPath', 'path'];
const destinationKeys = [
  'destination',
  'dest',
  'to',
  'destination_path',
  'destinationPath',
  'new_path',
  'newPath',
];

function isPath(value: unknown): value is string {
  return typeof value === 'string' && /^[^\n]{1,1000}$/.test(value) && !/^https?:/.test(value);
}

/** A directory's name seldom has an extension, and a file's nearly always. */
export function looksLikeFile(path: string): boolean {
  return /[^/.]\.[A-Za-z]\w{0,9}$|(?:^|\/)[A-Z]\w*file$/.test(path) && !/[*?]/.test(path);
}

function ownPaths(input: Fields): string[] {
  return Object.entries(input)
    .flatMap(([key, value]) => (pathKey.test(spacedName(key)) ? value : []))
    .filter(isPath);
}

/** The paths among the arguments, or else those in a list of files or edits. */
function pathsOf(input: Fields): string[] {
  const own = ownPaths(input);
  return own.length > 0 ? own : Object.values(input).flatMap(objectsOf).flatMap(ownPaths);
}

function verbOf({ words, input }: ToolCall): FileEffect['verb'] | undefined {
  const keys = Object.keys(input).map(spacedName);
  if (keys.some((key) => newTextKey.test(key))) return 'changed';
  // These send a file somewhere, and leave it as it is.
  if (words.some((word) => word === 'upload' || word === 'send')) return undefined;
  const action = actionOf(words);
  if (action === 'delete') return 'deleted';
  if (action === 'read') return 'read';
  if (action === 'search') return 'searched';
  return isChange(action) || keys.some((key) => contentKey.test(key)) ? 'changed' : undefined;
}

function effectsOf(call: ToolCall): FileEffect[] {
  const { input, words } = call;
  // The path of an HTTP request is no file.
  if ('url' in input || /^(?:GET|POST|PUT|PATCH|DELETE)$/.test(textArgument(input, ['method']) ?? ''))
    return [];

  const action = actionOf(words);
  const [from, path] = [textArgument(input, sourceKeys), textArgument(input, destinationKeys)];
  if ((action === 'move' || action === 'copy') && isPath(from) && isPath(path) && /[./]/.test(from + path))
    return [{ verb: action === 'move' ? 'moved' : 'copied', from, path }];

  const paths = pathsOf(input);
  if (paths.length === 0)
    return isChange(action)
      ? effectsOfPatch(textArgument(input, ['patch', 'patchText', 'diff', 'input']) ?? '')
      : [];
  const verb = verbOf(call);
  if (verb === undefined) return [];
  return paths.filter((own) => verb !== 'searched' || looksLikeFile(own)).map((own) => ({ verb, path: own }));
}

/** The entries of a tool that reads or changes files, or undefined for any other tool. */
export function fileToolEntries(call: ToolCall, outcome: Outcome | undefined): LogEntry[] | undefined {
  const effects = effectsOf(call).slice(0, mostFilesPerCall);
  if (effects.length === 0) return undefined;
  if (!outcome) return effects.map((effect) => doubtfulFileEntry(effect, 'no result'));
  const failure = effects.some(changesFile) ? failureToEdit(outcome) : failureToRead(outcome);
  return effects.map((effect) =>
    failure === undefined ? fileEntry(effect) : failedFileEntry(effect, failure),
  );
}
