import { isObject } from '../../import/formats/record-fields.js';
import { tryParseJson } from '../../terminal/text.js';
import type { Message, ToolPart } from '#messages';

// The summarizer's work log finds files by rules of its own. These must stay apart from it, since they measure it.

type Call = Extract<ToolPart, { kind: 'call' }>;

const pathWords = new Set(['path', 'paths', 'file', 'files', 'filename', 'filepath']);
const changeWords = new Set(
  'write edit create patch replace insert append update save delete remove move rename'.split(' '),
);
const maxPathLength = 500;

/** Follows which files an agent's calls have used and changed. */
export class FileTracker {
  readonly used = new Set<string>();
  readonly changed = new Set<string>();
  /** By the id of a call that has no result yet. */
  private readonly changing = new Map<string, readonly string[]>();

  add(message: Message): void {
    for (const part of message.toolParts) {
      if (part.kind === 'call') {
        const { used, changed } = filesOf(part);
        for (const file of used) this.used.add(file);
        this.changing.set(part.id, changed);
      } else {
        for (const file of part.isError ? [] : (this.changing.get(part.id) ?? [])) this.changed.add(file);
        this.changing.delete(part.id);
      }
    }
  }

  /** The files that a reply's calls use, and that an earlier call used. */
  usedAgainBy(reply: readonly Message[]): string[] {
    const calls = reply.flatMap(({ toolParts }) => toolParts).filter((part) => part.kind === 'call');
    return [...new Set(calls.flatMap((call) => filesOf(call).used))].filter((file) => this.used.has(file));
  }
}

/** A call uses the files of its path arguments and of its shell command. It changes the first, if its verb says so. */
export function filesOf(call: Pick<Call, 'name' | 'arguments'>): { used: string[]; changed: string[] } {
  const input = tryParseJson(call.arguments);
  if (!isObject(input)) return { used: [], changed: [] };
  const paths = Object.entries(input)
    .filter(([name]) => pathWords.has(wordsOf(name).at(-1) ?? ''))
    .flatMap(([, value]) => [value].flat())
    .filter(isPath);
  const command = [input.command ?? input.cmd]
    .flat()
    .filter((word) => typeof word === 'string')
    .join(' ');
  // An editor tool with several actions names the action as its `command`.
  const verbs = wordsOf(/^\w+$/.test(command) ? command : call.name);
  return {
    used: [...paths, ...command.split(/[\s"'`;|&<>()=]+/).filter(looksLikeFile)],
    changed: verbs.some((verb) => changeWords.has(verb)) ? paths : [],
  };
}

/** `filePath` and `file_path` are both "file" and "path". */
function wordsOf(name: string): string[] {
  return name.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
}

function isPath(value: unknown): value is string {
  return (
    typeof value === 'string' &&
    value.length <= maxPathLength &&
    /[\p{L}\p{N}]/u.test(value) &&
    !/[\n*]/.test(value)
  );
}

/** A word of a command is taken for a file if it has a folder and an extension, and no pattern or URL in it. */
function looksLikeFile(word: string): boolean {
  return (
    isPath(word) &&
    word.includes('/') &&
    /\w\.[A-Za-z]\w{0,7}$/.test(word) &&
    !/[^\p{L}\p{N}_@~./-]/u.test(word)
  );
}
