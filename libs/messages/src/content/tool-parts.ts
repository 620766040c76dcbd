import { cleanPassagesOf } from './clean-passages.js';
import { pairingKeyOf, type Entry } from './entry.js';
import { passagesOf } from './passages.js';

/** A tool's call or result as plain text, in no particular format. A result has the `id` of its call. */
export type ToolPart =
  | { readonly kind: 'call'; readonly id: string; readonly name: string; readonly arguments: string }
  | { readonly kind: 'result'; readonly id: string; readonly text: string; readonly isError: boolean };

export function toolPartsOf(entries: readonly Entry[]): ToolPart[] {
  return entries
    .flatMap(({ parts }) => parts)
    .flatMap((part): ToolPart | [] => {
      if (part.kind === 'call')
        return { kind: 'call', id: pairingKeyOf(part), name: part.name, arguments: part.arguments };
      if (part.kind !== 'result') return [];
      const passages = cleanPassagesOf(passagesOf([{ role: 'tool', parts: [part] }]));
      const text = passages.map((passage) => passage.text).join('\n');
      return { kind: 'result', id: pairingKeyOf(part), text, isError: part.isError === true };
    });
}
