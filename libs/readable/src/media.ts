import type { Fields } from './fields.js';
import type { Media, Part } from './part.js';

const dataUrlStart = /^data:([\w.+-]{1,40}\/[\w.+-]{1,80})?[^,]{0,200};base64,/;
const notBase64 = /[^\w+/=\r\n-]/;
/** The AI SDK takes a provider's id for a file in place of its data. */
const fileIdStart = /^file[-_]/;
/** How some kinds of file begin in base64, for fields that do not name the type. */
const signatures = Object.entries({
  iVBORw0KGgo: 'image/png',
  '/9j/4': 'image/jpeg',
  R0lGOD: 'image/gif',
  JVBERi0: 'application/pdf',
});
/** Sounds begin alike, and differ after the size. */
const webpStart = /^UklGR.{7}V0VCU/;

/** The file that a string is, as a data URL or as base64 of a known type. */
export function inlineMedia(text: string): Media | undefined {
  const [prefix = '', declared] = dataUrlStart.exec(text) ?? [];
  const base64 = text.slice(prefix.length);
  const known = webpStart.test(base64)
    ? 'image/webp'
    : signatures.find(([start]) => base64.startsWith(start))?.[1];
  return (prefix || known) && !notBase64.test(base64) ? { mediaType: declared ?? known, base64 } : undefined;
}

/** Such as "plan.png, image/png, 12 kB". */
export function describeMedia({ name, mediaType, address, base64 }: Media): string {
  return [name, mediaType, base64 && sizeOf(base64), address].filter(Boolean).join(', ');
}

function sizeOf(base64: string): string {
  const padding = base64.endsWith('==') ? 2 : Number(base64.endsWith('='));
  const bytes = Math.floor((base64.length * 3) / 4) - padding;
  if (bytes < 1000) return `${bytes} bytes`;
  return bytes < 999_500 ? `${Math.round(bytes / 1000)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** `type` is the part's own, which tells the medium where no media type is given. */
export function mediaParts(fields: Fields, type: string): Part[] {
  fields.unwrap('imageUrl', 'inputAudio', 'file', 'source', 'data');
  const form = fields.takeString('type');
  const declared = fields.takeString('mediaType', 'mimeType');
  const name = fields.takeString('filename', 'title', 'displayName');
  const body = fields.takeString(
    'data',
    'fileData',
    'image',
    'url',
    'imageUrl',
    'fileUrl',
    'fileUri',
    'text',
  );
  const fileId = fields.takeString('fileId');

  const isAddress =
    body === undefined || fileIdStart.test(body) || (notBase64.test(body) && !dataUrlStart.test(body));
  const content: Media = isAddress || form === 'text' ? {} : { base64: body, ...inlineMedia(body) };
  const mediaType = declared ?? content.mediaType;
  const label =
    /image|audio|video/.exec(`${type} ${mediaType}`.replace('screenshot', 'image'))?.[0] ?? 'file';
  const media = { ...content, kind: 'media', label, mediaType, name } as const;
  if (form === 'text')
    return [media, { kind: 'prose', label: 'its text', text: body ?? '' }, ...fields.rest()];
  const address = [isAddress && body, fileId].filter(Boolean).join(', ') || undefined;
  return [{ ...media, address }, ...fields.rest()];
}
