import { z } from 'zod';
import type { Attachment } from '../../content/entry.js';
import { isObject, type JsonObject, objectOf, objectsOf, stringOf } from '../../content/json.js';
import { byType, optionalText, picked } from '../codec/schema.js';

// `ai` 6 gives a file's data as a string. `ai` 7 can also tag it, as in `{ type: 'url', url }`, or refer to a file
// that a provider holds. Only a message's own `file` and `image` parts are read that way. The same shapes elsewhere
// are in recorded prompts already, and reading them anew would change what those replay.

const error = 'expected base64 or a URL, since JSON cannot carry bytes';
const base64OrUrl = z.string({ error });
/** A file's id at each provider that holds it. */
const reference = z.custom(isReference, { error });
const tags = {
  data: z.object({ data: base64OrUrl }),
  url: z.object({ url: z.string(), originalUrl: optionalText }),
  text: z.object({ text: z.string() }),
  reference: z.object({ reference }),
};
const taggedOrReference = byType(tags, reference);

export const fileData = picked((value) => (isObject(value) ? taggedOrReference : base64OrUrl));
export const resultFileData = byType({ data: tags.data }, z.unknown()).optional();

function isReference(value: unknown): boolean {
  const ids = Object.entries(objectOf(value));
  return ids.length > 0 && ids.every(([provider, id]) => provider !== 'type' && typeof id === 'string');
}

function dataFieldOf({ type }: JsonObject): 'data' | 'image' | undefined {
  return type === 'file' ? 'data' : type === 'image' ? 'image' : undefined;
}

/**
 * The message with a string for each file's tagged bytes or URL, or the message itself where it has none. Both
 * majors take a string, and `ai` 7 refuses its own tagged URL once JSON has made text of it.
 */
export function withBareFiles(message: JsonObject): JsonObject {
  const parts = objectsOf(message.content);
  const bare = parts.map(bareFile);
  return bare.every((part, index) => part === parts[index]) ? message : { ...message, content: bare };
}

function bareFile(part: JsonObject): JsonObject {
  const field = dataFieldOf(part);
  if (!field || !isObject(part[field])) return part;
  const { type, data, url, originalUrl } = part[field];
  const bare = type === 'data' ? data : type === 'url' ? (originalUrl ?? url) : part[field];
  // `ai` 7 may name only the first half of a media type.
  const mediaType = stringOf(part.mediaType)?.replace(/^\w+$/, '$&/*');
  return { ...part, [field]: bare, mediaType };
}

/** What a part of a message says of a file that has neither bytes nor a URL. */
export function inlineOrReferred(part: JsonObject): Pick<Attachment, 'text' | 'file'> {
  const field = dataFieldOf(part);
  const data = field && part[field];
  if (!isObject(data)) return {};
  if (data.type === 'text') return { text: stringOf(data.text) };
  const ids = data.type === 'reference' ? objectOf(data.reference) : data;
  const vendor = (['openai', 'anthropic'] as const).find((name) => name in ids);
  return { file: { vendor: vendor ?? 'other', id: String(vendor ? ids[vendor] : Object.values(ids)[0]) } };
}
