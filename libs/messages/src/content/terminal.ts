// Node's `stripVTControlCharacters` differs between releases of Node, and a recorded prompt must replay on each.
// oxlint-disable no-control-regex
import { matchesOf } from './spans.js';

/** Colours and cursor moves, then titles and links, then the short escapes such as `ESC ( B`. */
const escapeSequence =
  /\u001b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\u0007\u001b\n]{0,2048}(?:\u0007|\u001b\\)|[(-+][0-~]|[0-~])?/g;

export const escapesIn = matchesOf(escapeSequence);

export function withoutEscapes(text: string): string {
  return text.includes('\u001b') ? text.replace(escapeSequence, '') : text;
}
