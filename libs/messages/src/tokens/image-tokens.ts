export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface ImageRule {
  /** The tokens of an image. Its size is unknown if it is behind an address or a file id. */
  (size: Size | undefined, detail: string | undefined): number;
  /** What a PDF's page costs beside its text, where that is not the cost of an image of it. */
  readonly pageTokens?: (detail: string | undefined) => number;
  /** Present where the model reads video. */
  readonly videoTokensPerSecond?: number;
}

/** An image is shrunk until it has no longer side and no more patches than this. */
interface PatchLimit {
  readonly longestSide: number;
  readonly mostPatches: number;
}

const openaiPatchSide = 32;
const low: PatchLimit = { longestSide: 512, mostPatches: 256 };
const high: PatchLimit = { longestSide: 2048, mostPatches: 2500 };
const fixed: PatchLimit = { longestSide: 2048, mostPatches: 6144 };
const original: PatchLimit = { longestSide: 6000, mostPatches: 10_000 };
const unshrunk: PatchLimit = { longestSide: 65_535, mostPatches: 30_000 };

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

function patchesWithin({ width, height }: Size, { longestSide, mostPatches }: PatchLimit): number {
  const scale = Math.min(1, longestSide / Math.max(width, height));
  const across = (length: number): number =>
    Math.max(1, Math.ceil(Math.round(length * scale) / openaiPatchSide));
  return Math.min(mostPatches, across(width) * across(height));
}

/** OpenAI's rule from GPT-5.2, with a limit for each `detail`. `percent` is the tokens of a hundred patches. */
function patchesByDetail(
  limits: { auto: PatchLimit } & Record<string, PatchLimit>,
  percent = 120,
): ImageRule {
  const byDetail = new Map(Object.entries(limits));
  return (size, detail = 'auto') => {
    const limit = byDetail.get(detail) ?? limits.auto;
    // The largest image costs more than most budgets hold, so counting an unseen one as that would always cut it.
    const assumed = Math.min(limit.mostPatches, (detail === 'original' ? original : high).mostPatches);
    return Math.ceil(((size ? patchesWithin(size, limit) : assumed) * percent) / 100);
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

/** Receipts name these rules, so a name stays for good. */
export const imageRules = {
  openai: tiles(85, 170),
  'openai-4o-mini': tiles(2833, 5667),
  'openai-mini': patches(32, 1536, 1.72),
  'openai-nano': patches(32, 1536, 2.46),
  'openai-4.1-mini': patchesByDetail({ auto: fixed }, 162),
  'openai-5.2': patchesByDetail({ auto: fixed }),
  'openai-5.4': patchesByDetail({ low: fixed, original, auto: high }),
  'openai-5.5': patchesByDetail({ low, high, auto: original }),
  'openai-5.6': patchesByDetail({
    low,
    high: { ...high, longestSide: unshrunk.longestSide },
    auto: unshrunk,
  }),
  claude: (size) => Math.min(1600, size ? Math.ceil((size.width * size.height) / 750) : Infinity),
  'claude-4.7': patches(28, 4784),
  'gemini-2': Object.assign((size?: Size) => geminiTiles(size), {
    pageTokens: () => 258,
    videoTokensPerSecond: 300,
  }),
  'gemini-3': Object.assign((_size?: Size, detail?: string) => geminiLevels.get(detail) ?? 1120, {
    pageTokens: (detail?: string) => geminiLevels.get(detail) ?? 560,
    videoTokensPerSecond: 100,
  }),
} as const satisfies Record<string, ImageRule>;

export type ImageRuleName = keyof typeof imageRules;
