import { Buffer } from 'node:buffer';
import type { Attachment } from './entry.js';

const longestName = 80;
const dataUrlHead = /^data:([^;,]{0,200})[^,]{0,200},/i;
const urlScheme = /^[a-z][a-z\d+.-]{0,30}:/i;
const textType = /^text\/|^application\/(json|xml|x?-?yaml)$/;

/** How the first bytes of each common type look in base64. */
const signatures = Object.entries({
  iVBORw0K: 'image/png',
  '/9j/': 'image/jpeg',
  R0lGOD: 'image/gif',
  JVBERi0: 'application/pdf',
});

function sniff(base64: string): string | undefined {
  if (base64.startsWith('UklGR') && base64.startsWith('RUJQ', 12)) return 'image/webp';
  return signatures.find(([start]) => base64.startsWith(start))?.[1];
}

function mediumOf(mediaType: string | undefined): Attachment['medium'] {
  if (mediaType?.startsWith('image/')) return 'image';
  return mediaType?.startsWith('audio/') ? 'audio' : 'file';
}

function locate(location: string): Pick<Attachment, 'mediaType' | 'base64' | 'url'> {
  const head = dataUrlHead.exec(location);
  if (!head) return urlScheme.test(location) ? { url: location } : { base64: location };
  const body = location.slice(head[0].length);
  const base64 = /;base64,$/i.test(head[0]) ? body : Buffer.from(body).toString('base64');
  return { mediaType: head[1]?.toLowerCase() || undefined, base64 };
}

/** An attachment from a URL, a data URL or bare base64, and whatever else its format says about it. */
export function attachmentAt(location: string | undefined, known: Partial<Attachment>): Attachment {
  const found = location === undefined ? {} : locate(location);
  const mediaType = (found.base64 && sniff(found.base64)) || (found.mediaType ?? known.mediaType);
  const isText = found.base64 !== undefined && textType.test(mediaType ?? '');
  return {
    kind: 'attachment',
    ...known,
    ...found,
    medium: known.medium ?? mediumOf(mediaType),
    mediaType,
    text: isText ? Buffer.from(found.base64 ?? '', 'base64').toString() : known.text,
  };
}

export function dataUrlOf({ base64, mediaType }: Attachment): string | undefined {
  return base64 === undefined || mediaType === undefined ? undefined : `data:${mediaType};base64,${base64}`;
}

/** A few words that stand for an attachment: `[image]`, `[file: report.pdf]`. */
export function labelOf({ medium, name }: Attachment): string {
  return name ? `[${medium}: ${name.slice(0, longestName)}]` : `[${medium}]`;
}

/** The image types that both OpenAI and Anthropic take. */
export const imageTypes = ['image/jpeg', 'image/png', 'image/gif', 'image/webp'] as const;

export function imageTypeOf({ mediaType }: Attachment): (typeof imageTypes)[number] | undefined {
  return imageTypes.find((type) => type === mediaType);
}

/** Where an OpenAI model finds an image, if it can take it at all. */
export function imageUrlOf(image: Attachment): string | undefined {
  return image.url ?? (imageTypeOf(image) && dataUrlOf(image));
}
