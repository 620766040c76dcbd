import type { Part as GeminiPart } from '@google/genai';
import { attachmentAt } from '../../content/attachments.js';
import type { Attachment } from '../../content/entry.js';
import { objectOf, stringOf, type JsonObject } from '../../content/json.js';

/** Files in Cloud Storage or in Gemini's Files API, which no other vendor can fetch. */
const googleFile = /^(?!https?:)|^https:\/\/generativelanguage\.googleapis\.com\//i;
const acceptedType = /^(?:image\/(?:png|jpeg|webp|hei[cf])|(?:audio|video)\/[\w.+-]+|application\/pdf)$/;
const typesByExtension = new Map([
  ['png', 'image/png'],
  ['webp', 'image/webp'],
  ['gif', 'image/gif'],
  ['heic', 'image/heic'],
  ['heif', 'image/heif'],
  ['pdf', 'application/pdf'],
]);

/** Python's SDK writes bytes in the URL-safe alphabet, which only Google reads. */
function standardBase64(data: string | undefined): string | undefined {
  return data?.replaceAll('-', '+').replaceAll('_', '/');
}

/** The attachment of a part that has `inlineData` or `fileData`. */
export function readMedia(part: JsonObject): Attachment {
  const body = objectOf(part.inlineData ?? part.fileData);
  const detail = stringOf(objectOf(part.mediaResolution).level)?.toLowerCase();
  const known = { mediaType: stringOf(body.mimeType), name: stringOf(body.displayName), detail };
  if (part.inlineData) return attachmentAt(standardBase64(stringOf(body.data)), known);
  const uri = stringOf(body.fileUri) ?? '';
  if (!googleFile.test(uri)) return attachmentAt(uri, known);
  return attachmentAt(undefined, { ...known, file: { vendor: 'google', id: uri } });
}

/** Gemini wants the type of a file behind a URL, which other formats leave out. */
function typeBehind(url: string, { medium, mediaType }: Attachment): string | undefined {
  if (mediaType !== undefined && !mediaType.endsWith('/*')) return mediaType;
  const extension = /\.(\w+)$/.exec(url.split(/[?#]/, 1)[0]!)?.[1]?.toLowerCase() ?? '';
  return typesByExtension.get(extension) ?? (medium === 'image' ? 'image/jpeg' : undefined);
}

export function writeMedia(part: Attachment): Pick<GeminiPart, 'inlineData' | 'fileData'> | undefined {
  const fileUri = part.file?.vendor === 'google' ? part.file.id : part.url;
  const mimeType = fileUri === undefined ? part.mediaType : typeBehind(fileUri, part);
  if (!acceptedType.test(mimeType ?? '')) return undefined;
  if (fileUri !== undefined) return { fileData: { mimeType, fileUri } };
  return part.base64 ? { inlineData: { mimeType, data: part.base64 } } : undefined;
}
