import { objectOf, objectsOf, parseJson, without, type JsonObject } from '../content/json.js';
import { restoreMessage, type Message } from '../message.js';
import type { Piece, Report } from './rendering.js';

const mostMarks = 4;
const ephemeral = { type: 'ephemeral' };

function marksIn(blocks: unknown): number {
  return objectsOf(blocks).reduce(
    (sum, block) =>
      sum + Number(block.cache_control != null) + marksIn(block.content ?? objectOf(block.source).content),
    0,
  );
}

function stripped(holder: JsonObject): JsonObject {
  const plain = without(holder, ['cache_control']);
  if (Array.isArray(holder.content)) return { ...plain, content: objectsOf(holder.content).map(stripped) };
  return Array.isArray(objectOf(holder.source).content)
    ? { ...plain, source: stripped(objectOf(holder.source)) }
    : plain;
}

export function cacheMarksOf({ format, json }: Message): number {
  return format === 'anthropic' && json.includes('cache_control')
    ? marksIn(objectOf(parseJson(json)).content)
    : 0;
}

function changed(piece: Piece, change: (message: JsonObject) => JsonObject): Piece {
  const { format, json } = piece.message;
  const message = restoreMessage(format, JSON.stringify(change(objectOf(parseJson(json)))));
  return { message, tokens: piece.tokens, cacheMarks: cacheMarksOf(message) };
}

function unmarked(piece: Piece): Piece {
  return piece.cacheMarks === 0 ? piece : (piece.unmarked ??= changed(piece, stripped));
}

/** Takes the oldest breakpoints off Anthropic messages, to leave room for those of the blocks sent with them. */
export function leavingCacheMarksFor(blocks: readonly unknown[], messages: readonly string[]): string[] {
  let left = Math.max(0, mostMarks - marksIn(blocks));
  const within = (json: string): string => {
    if (!json.includes('cache_control')) return json;
    const message = objectOf(parseJson(json));
    const marks = marksIn(message.content);
    if (marks > left) return JSON.stringify(stripped(message));
    left -= marks;
    return json;
  };
  return messages.toReversed().map(within).reverse();
}

function markLastBlock(message: JsonObject): JsonObject {
  const { content } = message;
  const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : objectsOf(content);
  return { ...message, content: blocks.with(-1, { ...blocks.at(-1), cache_control: ephemeral }) };
}

function markMessage(message: JsonObject): JsonObject {
  const options = objectOf(message.providerOptions);
  const anthropic = { ...objectOf(options.anthropic), cacheControl: ephemeral };
  return { ...message, providerOptions: { ...options, anthropic } };
}

function marked(piece: Piece): Piece {
  return (piece.marked ??= changed(
    piece,
    piece.message.format === 'anthropic' ? markLastBlock : markMessage,
  ));
}

/**
 * Keeps a prompt within Anthropic's four cache breakpoints, the latest first. Breakpoints that are asked
 * for, as indexes into `pieces`, replace the stored ones.
 */
export function placeCacheMarks(
  pieces: Piece[],
  wanted: readonly number[],
  tools: string | undefined,
  report: Report,
): void {
  const toolMarks = tools?.includes('cache_control') ? marksIn(parseJson(tools)) : 0;
  const allowed = Math.max(0, mostMarks - toolMarks);
  let left = wanted.length > 0 ? 0 : allowed;
  for (let index = pieces.length - 1; index >= 0; index--) {
    const piece = pieces[index]!;
    if (piece.cacheMarks <= left) left -= piece.cacheMarks;
    else {
      pieces[index] = unmarked(piece);
      report('cache_marks_dropped');
    }
  }
  for (const index of [...new Set(wanted)].reverse().slice(0, allowed))
    pieces[index] = marked(pieces[index]!);
}
