import { Buffer } from 'node:buffer';
import { parseJson } from '../content/json.js';
import type { TokenCounter } from './counter.js';
import { longestTokenBytes } from '../tokens/encoding.js';
import type { TokenCounts } from '../tokens/token-counts.js';
import { definitionTokens } from '../tokens/tool-tokens.js';

/** So much is counted even when it is known not to fit, since an exact figure is worth that little time. */
const alwaysCountedLength = 128 * 1024;
/** More than any format adds around a text to make a message of it. */
const frameTokens = 16;

/** What a prompt must hold. */
export interface RequiredText {
  readonly texts: readonly string[];
  /** Tool definitions, as JSON text. */
  readonly tools?: string | undefined;
}

/**
 * Where the text is so far over the budget that counting all of it would be a waste: a number of tokens that is
 * sure to hold it. Otherwise undefined. Its cost follows the budget. Call it inside `counts.run`, so that
 * a text which `counts` knows is not counted again.
 */
export function oversizeBound(
  { texts, tools }: RequiredText,
  budget: number,
  { counter, counts }: { counter: TokenCounter; counts: TokenCounts },
): number | undefined {
  // No token is shorter than a byte.
  const byBytes = { count: (text: string) => Buffer.byteLength(text) };
  const definitions = tools === undefined ? undefined : parseJson(tools);
  const toolBytes = definitionTokens(definitions, byBytes);
  const longTools = toolBytes > alwaysCountedLength ? [JSON.stringify(definitions)] : [];
  if (!isFarOver([...texts, ...longTools], budget / counter.margin, { counter, counts })) return undefined;

  const bytes = texts.reduce((sum, text) => sum + byBytes.count(text) + frameTokens, toolBytes);
  return Math.ceil(bytes * counter.margin) + (toolBytes > 0 ? counter.toolPromptTokens : 0);
}

/** Whether more text is left, once `maxTokens` is passed, than was read to get there. */
function isFarOver(
  texts: readonly string[],
  maxTokens: number,
  { counter: { encoding }, counts }: { counter: TokenCounter; counts: TokenCounts },
): boolean {
  const length = texts.reduce((sum, text) => sum + text.length, 0);
  if (length <= alwaysCountedLength) return false;
  const isFarFromEnd = (read: number): boolean => length - read > Math.max(alwaysCountedLength, read);
  if (isFarFromEnd((maxTokens + 1) * longestTokenBytes)) return true;

  let [tokens, read] = [0, 0];
  for (const text of texts) {
    const known = counts.get({ kind: 'text', encoding: encoding.name, text });
    const fitting = known === undefined ? encoding.cut(text, maxTokens - tokens).length : text.length;
    read += fitting;
    if (fitting < text.length || (tokens += encoding.count(text)) > maxTokens) return isFarFromEnd(read);
  }
  return false;
}
