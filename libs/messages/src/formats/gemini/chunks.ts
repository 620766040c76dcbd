import { isObject, objectsOf, type JsonObject } from '../../content/json.js';
import type { Chunks } from '../codec/codec.js';
import { contentIn, partsIn } from './spelling.js';

/** Makes `parts` those of the content in a message, which may also be a whole response or a candidate. */
function withParts(message: JsonObject, parts: readonly JsonObject[]): JsonObject {
  const [candidate, ...others] = objectsOf(message.candidates);
  if (candidate) return { ...message, candidates: [withParts(candidate, parts), ...others] };
  return isObject(message.content)
    ? { ...message, content: { ...message.content, parts } }
    : { ...message, parts };
}

export const chunks: Chunks = {
  partsIn: (message) => partsIn(contentIn(message)),
  withParts,
  isThought: ({ thought, text }) => thought === true && typeof text === 'string',
};
