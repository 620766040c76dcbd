import { Buffer } from 'node:buffer';
import { imageSize } from 'image-size';
import { imageTypeOf } from '../content/attachments.js';
import type { Attachment } from '../content/entry.js';

interface Size {
  readonly width: number;
  readonly height: number;
}

export interface ImageRule {
  /** The tokens of an image. Without a size, the most that an image can cost. */
  (size: Size | undefined, detail: string | undefined): number;
  /** What a PDF's page costs beside its text, where that is not the cost of an image of it. */
  readonly pageTokens?: (detail: string | undefined) => number;
  /** Present where the model reads video. */
  readonly videoTokensPerSecond?: number;
}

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

function tiles(base: number, perTile: number): ImageRule {
  return ({ width, height } = { width: 2048, height: 768 }, detail) => {
    if (detail === 'low') return base;
    const scale = Math.min(1, 2048 / Math.max(width, height), 768 / Math.min(width, height));
    const across = (length: number): number => Math.max(1, Math.ceil(Math.round(length * scale) / 512));
    return base + perTile * across(width) * across(height);
  };
}

function patches(side: number, most: number, factor = 1): ImageRule {
  return (size) => {
    const count = size ? Math.ceil(size.width / side) * Math.ceil(size.height / side) : most;
    return Math.ceil(Math.min(most, count) * factor);
  };
}

/** Gemini 2 cuts an image into squares of two thirds of its shorter side, kept between 256 and 768 pixels. */
function geminiTiles({ width, height }: Size = { width: 3072, height: 3072 }): number {
  if (width <= 384 && height <= 384) return 258;
  const side = Math.min(768, Math.max(256, Math.floor(Math.min(width, height) / 1.5)));
  return 258 * Math.min(16, Math.ceil(width / side) * Math.ceil(height / side));
}

/** From Gemini 3, the level of `mediaResolution` sets the cost, whatever the size. */
const geminiLevels = new Map<string | undefined, number>([
  ['media_resolution_low', 280],
  ['media_resolution_medium', 560],
  ['media_resolution_high', 1120],
  ['media_resolution_ultra_high', 2240],
]);

export const imageRules = {
  'gemini-2': Object.assign((size?: Size) => geminiTiles(size), {
    pageTokens: () => 258,
    videoTokensPerSecond: 300,
  }),
  'gemini-3': Object.assign((_size?: Size, detail?: string) => geminiLevels.get(detail) ?? 1120, {
    pageTokens: (detail?: string) => geminiLevels.get(detail) ?? 560,
    videoTokensPerSecond: 100,
  }),
  openai: tiles(85, 170),
  'openai-4o-mini': tiles(2833, 5667),
  'openai-mini': patches(32, 1536, 1.72),
  'openai-nano': patches(32, 1536, 2.46),
  claude: (size) => Math.min(1600, size ? Math.ceil((size.width * size.height) / 750) : Infinity),
  'claude-4.7': patches(28, 4784),
} as const satisfies Record<string, ImageRule>;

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
      return Math.max(leastAudioTokens, Math.ceil((base64.length * 0.75) / audioBytesPerToken));
    case 'file':
      return (
        pagesOf(base64) *
        (pageTextTokens + (rule.pageTokens?.(attachment.detail) ?? rule(pageSize, undefined)))
      );
  }
}

/** The tokens of attachments that are not plain text. */
export function attachmentTokens(attachments: readonly Attachment[], rule: ImageRule): number {
  return attachments.reduce((sum, attachment) => sum + tokensOf(attachment, rule), 0);
}
