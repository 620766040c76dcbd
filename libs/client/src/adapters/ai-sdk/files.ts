import { stringToBase64 } from 'uint8array-extras';
import { invalidField } from '#contracts';
import { textOfData, unknownFileData } from '../storable.js';
import type { Part } from './sdk-types.js';

// `ai` 6 gives a model a file's data bare, and `ai` 7 tags it: `{ type: 'url', url }`. Files are stored in the
// spelling that both accept from an app, so either can go on with a conversation that the other began.

/** The model that reads a prompt. */
export interface TargetModel {
  /** The major version of `ai` whose parts it takes. */
  readonly major: 6 | 7;
  readonly provider: string;
}

type FileData =
  | { type: 'data'; data: string }
  | { type: 'url'; url: string }
  | { type: 'text'; text: string }
  | { type: 'reference'; reference: unknown };

/** A file, however its part was spelled. */
interface File {
  readonly data: FileData;
  readonly mediaType: string;
  /** The part's other fields, such as `filename`. */
  readonly fields: Record<string, unknown>;
}

const fileType = /^(?:file|image|media|reasoning-file|(?:image|file)-(?:data|url))$/;
const referenceType = /^(?:file-id|image-file-id|file-reference|image-file-reference)$/;
const filePlaceholder: Part = { type: 'text', text: '[file]' };

export function isFile({ type }: Part): boolean {
  return fileType.test(type);
}

/** A file in a message. */
export function storedFile(part: Part): Part {
  const { data, mediaType, fields } = readFile(part);
  const bare = data.type === 'data' ? data.data : data.type === 'url' ? data.url : data;
  return { ...fields, type: part.type, mediaType, data: bare };
}

/** A file in a tool's result. There `ai` 6 has a type of part for each kind of data. */
export function storedResultFile(part: Part): Part {
  if (part.type !== 'file') return part;
  const { data, mediaType, fields } = readFile(part);
  if (data.type !== 'data' && data.type !== 'url') return { ...fields, type: 'file', mediaType, data };
  const medium = mediaType.startsWith('image/') ? 'image' : 'file';
  return { ...fields, ...data, type: `${medium}-${data.type}`, mediaType };
}

/** A stored file as a model takes it in a message. */
export function modelFile(part: Part, { major }: TargetModel): Part {
  if (isGarbled(part)) return filePlaceholder;
  const { data, mediaType, fields } = readFile(part);
  const file = { ...fields, type: part.type === 'reasoning-file' ? part.type : 'file', mediaType };
  if (data.type !== 'url') return { ...file, data: major === 7 ? data : base64Of(data) };
  // Parsing can respell an address, such as one in a storage bucket, that the provider needs as it was.
  const url = new URL(data.url);
  const original = url.href === data.url ? {} : { originalUrl: data.url };
  return major === 7
    ? { ...file, data: { type: 'url', url, ...original } }
    : { ...file, data: url, ...original };
}

/** A stored part as a model takes it in a tool's result. */
export function modelResultPart(part: Part, target: TargetModel): Part {
  if (isFile(part) && isGarbled(part)) return filePlaceholder;
  if (target.major === 6) {
    if (part.type !== 'file') return part;
    const stored = storedResultFile(part);
    return stored.type === 'file' ? { ...modelFile(stored, target), type: 'file-data' } : stored;
  }
  if (!referenceType.test(part.type)) return isFile(part) ? modelFile(part, target) : part;
  const { type, fileId, providerReference = fileId, ...fields } = part;
  const reference = typeof providerReference === 'string' ? { [target.provider]: fileId } : providerReference;
  const mediaType = type.startsWith('image') ? 'image' : 'application';
  return { ...fields, type: 'file', mediaType, data: { type: 'reference', reference } };
}

/** A log may hold files of `ai` 7 whose data was garbled on its way in. A provider would refuse each prompt with one. */
function isGarbled({ data, image, url }: Part): boolean {
  return data === '[object Object]' || !fileDataOf(data ?? image ?? url);
}

function readFile({ type, data, image, url, originalUrl, mediaType: given, ...fields }: Part): File {
  const found = fileDataOf(originalUrl ?? data ?? image ?? url);
  if (!found) throw unknownFileData(type);
  const fallback = type.startsWith('image') ? 'image' : 'application/octet-stream';
  const named = typeof given === 'string' ? given : fallback;
  // `image` and `image/*` mean the same to `ai` 7, and only the second does to `ai` 6.
  const mediaType = named.includes('/') ? named : `${named}/*`;
  const [head, inlineType] = (found.type === 'url' && /^data:([^;,]+)[^,]*;base64,/.exec(found.url)) || [];
  if (found.type !== 'url' || !head || !inlineType) return { data: found, mediaType, fields };
  return { data: { type: 'data', data: found.url.slice(head.length) }, mediaType: inlineType, fields };
}

function fileDataOf(value: unknown): FileData | undefined {
  if (value instanceof URL) return { type: 'url', url: value.href };
  if (typeof value === 'string' && URL.canParse(value)) return { type: 'url', url: value };
  const bare = textOfData(value);
  if (bare !== undefined) return { type: 'data', data: bare };
  const { type, data, url, originalUrl, text, reference } = (value ?? {}) as Record<string, unknown>;
  if (type === 'data' || type === 'url') return fileDataOf(originalUrl ?? url ?? data);
  if (type === 'text' && typeof text === 'string') return { type, text };
  if (type === 'reference') return { type, reference };
  // An app may also give a reference bare, as the file's id at each provider.
  const ids = type === undefined ? Object.values(value ?? {}) : [];
  const isReference = ids.length > 0 && ids.every((id) => typeof id === 'string');
  return isReference ? { type: 'reference', reference: value } : undefined;
}

function base64Of(data: Exclude<FileData, { type: 'url' }>): string {
  if (data.type === 'data') return data.data;
  if (data.type === 'text') return stringToBase64(data.text);
  throw invalidField(
    'messages',
    "the history refers to a provider's file, which only ai 7 can send. Use ai 7.",
  );
}
