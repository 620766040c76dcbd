import type { EventBus } from '@nestjs/cqrs';
import type { Recorded } from '#conversation';
import { giveWay } from '#pacing';
import { eventsPerSegment, type Statements } from '#store';
import type { Pool } from '#threads';
import { BackgroundFailed, keyBytes, nonceBytes, seal, unseal } from '../core/index.js';
import type { Caches, Conversation, Ports } from '../core/index.js';
import { type Block, holdsErased, type Index, IndexCache } from './index-cache.js';

const segmentsPerRead = 32;
/** An unfinished segment is stored under a format of its own, after the revision that it reaches. */
const tail = { formatOffset: 1000, headerBytes: 8 };

export const fullSegments = (revision: number): number => Math.floor(revision / eventsPerSegment);

/** One kind of index that has a segment for each run of events. */
export interface SegmentKind<Part extends Block> {
  readonly stored: Statements;
  readonly format: number;
  empty(): Part;
  /** The segment with these further events in it. The same object if they add nothing. `pool` is for long work. */
  extend(conversation: Conversation, segment: Part, events: readonly Recorded[], pool: Pool): Promise<Part>;
  /** Merges some of the first `full` segments in memory, and leaves the rest in their places. Or the same array. */
  compact?(segments: readonly Part[], full: number): readonly Part[];
  encode(segment: Part): Uint8Array;
  decode(bytes: Buffer): Part;
}

/** Keeps such an index. A full segment is sealed and stored. The last grows from the log before each use. */
export class SegmentIndexer<Part extends Block> {
  readonly indexes: IndexCache<Part>;
  private readonly storedTails = new WeakSet<Part>();

  constructor(
    private readonly kind: SegmentKind<Part>,
    private readonly ports: Ports,
    caches: Caches,
    private readonly events: EventBus,
  ) {
    this.indexes = new IndexCache(caches, (conversation, index) =>
      this.extend(conversation, this.compact(index)),
    );
  }

  /** Builds and stores one full segment. */
  async storeFull(conversation: Conversation, number: number): Promise<void> {
    const after = number * eventsPerSegment;
    const events = await conversation.readEvents(after + 1, after + eventsPerSegment);
    await this.save(
      conversation,
      number,
      await this.kind.extend(conversation, this.kind.empty(), events, 'background'),
    );
  }

  /** Most of a user's conversations never fill a segment. Without this, each restart would read them all again. */
  async storeTail(conversation: Conversation): Promise<void> {
    const { blocks, through } = await this.indexes.of(conversation);
    const number = fullSegments(through);
    const segment = blocks[number];
    if (!segment || this.storedTails.has(segment)) return;
    await this.save(conversation, number, segment, through).catch((error: unknown) =>
      this.report(conversation, error),
    );
    this.storedTails.add(segment);
  }

  /** Each use of a cached index merges a little, so that one which is used only once pays next to nothing. */
  private compact(index: Index<Part>): Index<Part> {
    const blocks = this.kind.compact?.(index.blocks, fullSegments(index.through)) ?? index.blocks;
    return blocks === index.blocks ? index : { ...index, blocks };
  }

  private async extend(conversation: Conversation, index: Index<Part>): Promise<Index<Part>> {
    const { revision } = conversation.state.head;
    if (index.through >= revision) return index;
    const blocks = [...index.blocks];
    const full = fullSegments(revision);
    const grow = async (number: number, start = blocks[number], after = index.through): Promise<Part> => {
      const from = Math.max(after, number * eventsPerSegment) + 1;
      const to = Math.min(revision, (number + 1) * eventsPerSegment);
      const events = from > to ? [] : await conversation.readEvents(from, to);
      return this.kind.extend(conversation, start ?? this.kind.empty(), events, 'requests');
    };

    for (let from = fullSegments(index.through); from < full; from += segmentsPerRead) {
      const to = Math.min(full, from + segmentsPerRead) - 1;
      const stored = await this.load(conversation, from, to);
      for (let number = from; number <= to; number++) {
        blocks[number] = stored.get(number) ?? (await grow(number));
        if (stored.has(number)) continue;
        await this.save(conversation, number, blocks[number]!).catch((error: unknown) =>
          this.report(conversation, error),
        );
      }
      await giveWay();
    }
    if (revision > full * eventsPerSegment) {
      const stored = blocks[full] ? undefined : await this.loadTail(conversation, revision);
      blocks[full] = await grow(full, stored?.segment, stored?.through);
    }
    return { blocks, through: revision };
  }

  private async load(conversation: Conversation, from: number, to: number): Promise<Map<number, Part>> {
    const segments = new Map<number, Part>();
    for (const { number, bytes } of await this.read(conversation, { format: this.kind.format, from, to })) {
      const segment = this.decode(conversation, bytes);
      if (segment) segments.set(number, segment);
    }
    return segments;
  }

  private async loadTail(
    conversation: Conversation,
    revision: number,
  ): Promise<{ segment: Part; through: number } | undefined> {
    const number = fullSegments(revision);
    const format = tail.formatOffset + this.kind.format;
    const [stored] = await this.read(conversation, { format, from: number, to: number });
    const through = stored?.bytes.readDoubleLE() ?? Infinity;
    // Another instance may have stored it from a later state.
    if (!stored || through > revision) return undefined;
    const segment = this.decode(conversation, stored.bytes.subarray(tail.headerBytes));
    if (segment) this.storedTails.add(segment);
    return segment && { segment, through };
  }

  private async read(
    { streams }: Conversation,
    range: { format: number; from: number; to: number },
  ): Promise<{ number: number; bytes: Buffer }[]> {
    return (await this.kind.stored.read(streams.events, range)).flatMap(({ number, key, sealed }) => {
      const opened = unseal(sealed, [key]);
      return opened ? { number, bytes: opened.plain } : [];
    });
  }

  /** An erasure is logged before keys go, so a stored segment can still hold what the log has erased. */
  private decode(conversation: Conversation, bytes: Buffer): Part | undefined {
    const segment = this.kind.decode(bytes);
    return holdsErased(conversation, segment) ? undefined : segment;
  }

  private save(
    { streams }: Conversation,
    number: number,
    segment: Part,
    tailThrough?: number,
  ): Promise<void> {
    const { kind } = this;
    const { randomBytes } = this.ports;
    const isTail = tailThrough !== undefined;
    const header = Buffer.alloc(isTail ? tail.headerBytes : 0);
    if (isTail) header.writeDoubleLE(tailThrough);
    const key = randomBytes(keyBytes);
    return kind.stored.put(streams.events, {
      number,
      format: (isTail ? tail.formatOffset : 0) + kind.format,
      key,
      sealed: seal(Buffer.concat([header, kind.encode(segment)]), key, randomBytes(nonceBytes)),
      // The first event's key goes with the conversation, so a segment without messages does not outlast it either.
      sources: [...new Set([1, ...segment.holders])],
    });
  }

  /** A search must answer even where the store takes no writes. */
  private report({ streams }: Conversation, error: unknown): void {
    this.events.publish(new BackgroundFailed('indexing', error, streams));
  }
}
