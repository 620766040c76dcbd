import { z } from 'zod';
import { runsSchema } from '#conversation';
import type { BlockChoice, Borrowed } from '../borrowed.js';

/** All that a prompt holds of its user's other conversations. */
export interface SelectedBorrowings {
  readonly choice: BlockChoice;
  /** The memories after the pins, in their order. */
  readonly block: readonly Borrowed[];
  /** The memories and messages before the latest turn, in their order. */
  readonly recalled: readonly Borrowed[];
}

const int = z.int();
const pair = z.tuple([int, int]);
const row = z.tuple([int, int, int, int, int, int, runsSchema.nullable(), pair.optional()]);

/** Reads what `packBorrowings` wrote. */
export const borrowingsSchema = z
  .object({
    choice: z.object({
      at: z.number(),
      revision: int,
      memoryTokens: int,
      shortfall: z.enum(['lagging', 'withheld']).optional(),
    }),
    streams: z.array(z.tuple([int, z.string()])),
    block: z.array(row),
    recalled: z.array(row),
  })
  .transform(({ choice, streams, block, recalled }): SelectedBorrowings => {
    const unpack = (packed: z.infer<typeof row>): Borrowed => {
      const [stream, isMemory, turn, revision, holder, tokens, ranges, paraphrase] = packed;
      const [streamId = 0, tag = ''] = streams[stream] ?? [];
      const place = { streamId, tag, turn, revision, holder };
      return { isMemory: isMemory === 1, ...place, tokens, ranges: ranges ?? undefined, paraphrase };
    };
    return { choice, block: block.map(unpack), recalled: recalled.map(unpack) };
  });

/** Each stream is named once, and the rows refer to it by its place. */
export function packBorrowings({ choice, block, recalled }: SelectedBorrowings): object {
  const streams = new Map([...block, ...recalled].map(({ streamId, tag }) => [streamId, tag]));
  const places = new Map(Array.from(streams.keys(), (streamId, place) => [streamId, place]));
  const pack = ({
    streamId,
    isMemory,
    turn,
    revision,
    holder,
    tokens,
    ranges,
    paraphrase,
  }: Borrowed): unknown[] => {
    const packed = [places.get(streamId), Number(isMemory), turn, revision, holder, tokens, ranges ?? null];
    return paraphrase ? [...packed, paraphrase] : packed;
  };
  return { choice, streams: [...streams], block: block.map(pack), recalled: recalled.map(pack) };
}

export function allBorrowed({ borrowed }: { readonly borrowed?: SelectedBorrowings }): Borrowed[] {
  return borrowed ? [...borrowed.block, ...borrowed.recalled] : [];
}

/** The id that callers see for the memory at this place. A redaction moves places, so one in a masked text names that copy. */
export function memoryIdOf({
  tag,
  revision,
  holder,
  ranges,
}: Pick<Borrowed, 'tag' | 'revision' | 'holder' | 'ranges'>): string {
  const start = ranges?.[0]?.[0] ?? 0;
  return `mem_${tag}_${revision}_${start}${holder === revision || start === 0 ? '' : `_${holder}`}`;
}

export function parseMemoryId(
  memoryId: string,
): { tag: string; revision: number; holder: number; start: number } | undefined {
  const [, tag, revision, start, holder = revision] =
    /^mem_([^_]+)_(\d{1,15})_(\d{1,15})(?:_(\d{1,15}))?$/.exec(memoryId) ?? [];
  return tag === undefined
    ? undefined
    : { tag, revision: Number(revision), holder: Number(holder), start: Number(start) };
}
