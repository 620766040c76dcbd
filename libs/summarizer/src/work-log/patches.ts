import type { FileEffect } from './file-entries.js';

const patchHeader = /^\*\*\* (Add|Update|Delete) File: (.{1,1000})(?:\r?\n\*\*\* Move to: (.{1,1000}))?/gm;
const diffHeader = /^--- (?:a\/)?([^\t\r\n]{1,1000}).{0,100}\r?\n\+\+\+ (?:b\/)?([^\t\r\n]{1,1000})/gm;

/** The files that a patch changes, in the format of OpenAI's `apply_patch` or as a unified diff. */
export function effectsOfPatch(patch: string): FileEffect[] {
  if (patch.includes('*** Begin Patch')) {
    return Array.from(patch.matchAll(patchHeader), ([, operation, path, destination]): FileEffect => {
      if (destination !== undefined) return { verb: 'moved', from: path!.trim(), path: destination.trim() };
      return { verb: operation === 'Delete' ? 'deleted' : 'changed', path: path!.trim() };
    });
  }
  return Array.from(patch.matchAll(diffHeader), ([, before, after]): FileEffect =>
    after === '/dev/null' ? { verb: 'deleted', path: before! } : { verb: 'changed', path: after! },
  );
}
