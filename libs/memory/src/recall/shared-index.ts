import { giveWay } from '#pacing';
import { MergedSegments, type MessageIndex, type OwnedSegment, type Sketches } from '#recall';
import { type Conversation, inBatches, Locks, unlessDeleted } from '../core/index.js';
import type { KeywordIndexer } from './keyword-indexer.js';
import type { VectorIndexer } from './vector-indexer.js';

/** A conversation counts as over, and the rest of its indexes is stored, once it has not changed for this long. */
export const restMs = 30_000;
/** Vectors come some time after their messages, with no event to say so. Each search looks for those of a few. */
const awaitedPerSearch = 8;
/** A segment is held apart and merged, and each message has a pointer to its conversation. */
const segmentCopies = 2.2;

/** One conversation, as it was when it was last indexed. */
export interface Member {
  readonly conversation: Conversation;
  readonly index: MessageIndex;
  readonly lastSentAt: number;
  sketches: readonly Sketches[];
}

interface Indexers {
  readonly keywords: KeywordIndexer;
  readonly vectors?: VectorIndexer;
  readonly now: () => number;
}

/** One index over many conversations. They are indexed by the first search that needs them. */
export class SharedIndex {
  byteLength = 0;
  private readonly members = new Map<number, Member>();
  private readonly segments = new MergedSegments<Member>();
  private readonly unindexed = new Map<number, Conversation>();
  private readonly awaitingVectors = new Set<Member>();
  private readonly locks = new Locks<'update'>();
  private sorted?: readonly Member[];

  constructor(private readonly indexers: Indexers) {}

  /** Adds a conversation, or notes that it has changed. */
  put(conversation: Conversation): void {
    const { id } = conversation.streams.events;
    this.remove(id);
    this.unindexed.set(id, conversation);
  }

  remove(streamId: number): void {
    this.unindexed.delete(streamId);
    const member = this.members.get(streamId);
    if (!member) return;
    this.members.delete(streamId);
    this.segments.remove(member);
    this.awaitingVectors.delete(member);
    this.byteLength -= bytesOf(member);
    this.sorted = undefined;
  }

  /** The wanted conversations, the most recent first, and segments that hold at least all of their messages. */
  read(
    isWanted: (conversation: Conversation) => boolean,
  ): Promise<{ members: readonly Member[]; segments: OwnedSegment<Member>[] }> {
    return this.locks.run('update', async () => {
      await inBatches([...this.awaitingVectors].slice(0, awaitedPerSearch), (member) =>
        this.addVectors(member),
      );
      await inBatches([...this.unindexed.values()].filter(isWanted), (each) => this.add(each));
      while (this.segments.mergeStep()) await giveWay();
      this.sorted ??= [...this.members.values()].sort((a, b) => b.lastSentAt - a.lastSentAt);
      const isMember = ({ conversation }: Member): boolean => isWanted(conversation);
      return { members: this.sorted.filter(isMember), segments: this.segments.list(isMember) };
    });
  }

  private async add(conversation: Conversation): Promise<void> {
    const { keywords, now } = this.indexers;
    const { state, streams, lastErasure } = conversation;
    const { revision, updatedAt } = state.head;
    const index = await unlessDeleted(conversation, async () => {
      if (now() - updatedAt >= restMs) await keywords.segments.storeTail(conversation);
      return keywords.indexOf(conversation);
    });
    const { id } = streams.events;
    if (!index || this.unindexed.get(id) !== conversation || conversation.lastErasure !== lastErasure) return;
    this.remove(id);
    if (state.head.revision !== revision) this.unindexed.set(id, conversation);
    const lastSentAt = state.transcript.nthNewest(1)?.messages.at(-1)?.sentAt ?? 0;
    const member = { conversation, index, lastSentAt, sketches: [] };
    this.members.set(id, member);
    this.segments.add(member, index.segments);
    this.byteLength += bytesOf(member);
    this.sorted = undefined;
    await this.addVectors(member);
  }

  private async addVectors(member: Member): Promise<void> {
    const { conversation, index } = member;
    const { vectors } = this.indexers;
    const loaded = vectors && (await unlessDeleted(conversation, () => vectors.indexes.of(conversation)));
    if (!loaded || this.members.get(conversation.streams.events.id) !== member) return;
    this.byteLength -= bytesOf(member);
    member.sketches = loaded.blocks;
    this.byteLength += bytesOf(member);
    // Deleting first puts it at the back of the queue.
    this.awaitingVectors.delete(member);
    const lastIndexed = index.segments.findLast(({ size }) => size > 0)?.holders.at(-1) ?? 0;
    if (loaded.through < lastIndexed) this.awaitingVectors.add(member);
  }
}

function bytesOf({ index, sketches }: Member): number {
  const total = (blocks: readonly { byteLength: number }[]): number =>
    blocks.reduce((sum, { byteLength }) => sum + byteLength, 0);
  return Math.ceil(segmentCopies * total(index.segments)) + total(sketches);
}
