import { objectOf, objectsOf, parseJson, without, type JsonObject } from '../../content/json.js';
import type { CacheMarks } from '../codec/codec.js';

/** Anthropic refuses a request with more cache breakpoints, over its tools, instructions and messages. */
const mostMarks = 4;

function marksIn(blocks: unknown): number {
  return objectsOf(blocks).reduce(
    (sum, block) =>
      sum + Number(block.cache_control != null) + marksIn(block.content ?? objectOf(block.source).content),
    0,
  );
}

function withoutMarks(holder: JsonObject): JsonObject {
  const plain = without(holder, ['cache_control']);
  if (Array.isArray(holder.content))
    return { ...plain, content: objectsOf(holder.content).map(withoutMarks) };
  return Array.isArray(objectOf(holder.source).content)
    ? { ...plain, source: withoutMarks(objectOf(holder.source)) }
    : plain;
}

export const cacheMarks: CacheMarks = {
  allowedBeside: (tools) =>
    Math.max(0, mostMarks - (tools?.includes('cache_control') ? marksIn(parseJson(tools)) : 0)),
  countIn: (json) => (json.includes('cache_control') ? marksIn(objectOf(parseJson(json)).content) : 0),
  addTo(message) {
    const { content } = message;
    const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : objectsOf(content);
    const last = { ...blocks.at(-1), cache_control: { type: 'ephemeral' } };
    return { ...message, content: blocks.with(-1, last) };
  },
  removeFrom: withoutMarks,
};

/** Takes the oldest breakpoints off Anthropic messages, to leave room for those of the blocks sent with them. */
export function leavingCacheMarksFor(blocks: readonly unknown[], messages: readonly string[]): string[] {
  let left = Math.max(0, mostMarks - marksIn(blocks));
  const withinLimit = (json: string): string => {
    const marks = cacheMarks.countIn(json);
    if (marks > left) return JSON.stringify(withoutMarks(objectOf(parseJson(json))));
    left -= marks;
    return json;
  };
  return messages.toReversed().map(withinLimit).reverse();
}
