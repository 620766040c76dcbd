import { cutToTokens, withoutEscapes } from '#messages';
import { withoutSecrets } from './secrets.js';

/** More than the characters in a token of any ordinary text. */
const charactersPerToken = 12;

/** The text without line breaks, control characters, changes of writing direction and lone surrogates. */
export function onOneLine(text: string): string {
  return withoutEscapes(text)
    .replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ')
    .replace(/\p{Surrogate}/gu, '\ufffd')
    .trim();
}

/** The start of a text of any size, on one line, without secrets, and marked if it is cut. */
export function brief(text: string, maxTokens: number): string {
  const start = text.slice(0, maxTokens * charactersPerToken);
  const line = withoutSecrets(onOneLine(start));
  const kept = cutToTokens(line, maxTokens);
  return kept.length < line.length || start.length < text.length ? `${kept.trimEnd()}…` : kept;
}

/** The lower-case words of a name such as `getUserDetails` or `read_file`. */
export function wordsOf(name: string): string[] {
  return name
    .slice(0, 200)
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^\p{L}\d]+/u)
    .filter((word) => word !== '');
}

/** `get user details` for `getUserDetails`, so that one pattern matches every spelling of a name. */
export function spacedName(name: string): string {
  return wordsOf(name).join(' ');
}

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}
