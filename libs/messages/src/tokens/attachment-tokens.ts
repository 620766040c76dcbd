import { Buffer } from 'node:buffer';
import { imageSize } from 'image-size';
import { imageTypeOf } from '../content/attachments.js';
import type { Attachment } from '../content/entry.js';
import { unknownBytes } from '../content/opaque.js';
import type { ImageRule, Size } from './image-tokens.js';

/** A JPEG states its size after its metadata, which fits in this much base64. */
const headerChars = 2 ** 20;
const pageTextTokens = 1000;
const pageSize: Size = { width: 1275, height: 1650 };
const bytesPerHiddenPage = 50_000;
const audioBytesPerToken = 500;
const leastAudioTokens = 100;
/** One megabit a second, which few recordings fall below. */
const videoBytesPerSecond = 125_000;
const secondsOfUnseenVideo = 60;

function sizeOf(image: Attachment): Size | undefined {
  if (image.base64 === undefined || !imageTypeOf(image)) return undefined;
  try {
    // A copy: image-size reads past the end of a short buffer, into whatever shares its memory.
    const size = imageSize(new Uint8Array(Buffer.from(image.base64.slice(0, headerChars), 'base64')));
    return size.width > 0 && size.height > 0 ? size : undefined;
  } catch {
    return undefined;
  }
}

/** A PDF may keep its page objects in compressed streams; then its length has to stand in for them. */
function pagesOf(base64: string): number {
  const bytes = Buffer.from(base64, 'base64').toString('latin1');
  const listed = bytes.match(/\/Type\s{0,8}\/Page\b/g)?.length;
  return listed ?? Math.max(1, Math.ceil(bytes.length / bytesPerHiddenPage));
}

function mediaTokensOf(base64: string): number {
  return Math.ceil((base64.length * 0.75) / audioBytesPerToken);
}

function tokensOf(attachment: Attachment, rule: ImageRule): number {
  const { medium, base64 = '' } = attachment;
  if (rule.videoTokensPerSecond && attachment.mediaType?.startsWith('video/')) {
    const seconds = base64 === '' ? secondsOfUnseenVideo : (base64.length * 0.75) / videoBytesPerSecond;
    return Math.ceil(seconds) * rule.videoTokensPerSecond;
  }
  switch (medium) {
    case 'image':
      return rule(sizeOf(attachment), attachment.detail);
    case 'audio':
      return Math.max(leastAudioTokens, mediaTokensOf(base64));
    case 'file': {
      const pageTokens = pageTextTokens + (rule.pageTokens?.(attachment.detail) ?? rule(pageSize, undefined));
      if (attachment.mediaType !== unknownBytes) return pagesOf(base64) * pageTokens;
      return Math.max(pageTokens, mediaTokensOf(base64));
    }
  }
}

/** The tokens of attachments that are not plain text. */
export function attachmentTokens(attachments: readonly Attachment[], rule: ImageRule): number {
  return attachments.reduce((sum, attachment) => sum + tokensOf(attachment, rule), 0);
}
