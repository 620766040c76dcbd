import { objectOf } from '../content/json.js';
import { codecs } from '../formats/codecs.js';
import { restoreMessage, type Message } from '../message.js';
import { maskMessage, maskSplitText } from './mask-message.js';
import type { Pattern } from './pattern.js';

/**
 * Masks a text that runs from one chunk of a streamed reply into the next, given chunks of which none holds it whole.
 * Each chunk that had some of it gets a mark, so that a resent copy of that chunk is recognised. The result has
 * undefined for a chunk that stays as it is.
 */
export function maskAcrossChunks(chunks: readonly Message[], pattern: Pattern): (Message | undefined)[] {
  const shape = chunks[0] && codecs[chunks[0].format].chunks;
  if (!shape) return chunks.map(() => undefined);
  const { partsIn, withParts, isThought } = shape;
  const values = chunks.map(({ json }) => objectOf(JSON.parse(json)));
  const partLists = values.map(partsIn);
  const all = partLists.flat();
  const thoughts = all.filter(isThought).map(({ text }) => String(text));
  const dropsThoughts = pattern.occursIn(thoughts.join(''));
  const masked = maskSplitText(all, pattern, { marksEachPart: true });

  let next = 0;
  return partLists.map((before, index) => {
    const after = masked
      .slice(next, (next += before.length))
      .filter((part) => !(dropsThoughts && isThought(part)));
    if (after.length === before.length && after.every(({ text }, at) => text === before[at]!.text))
      return undefined;
    const chunk = restoreMessage(chunks[index]!.format, JSON.stringify(withParts(values[index]!, after)));
    // Writing the value out again respells its numbers, which could spell the text.
    return maskMessage(chunk, pattern) ?? chunk;
  });
}
