import { type ConversationState, evolve, type Recorded } from '#conversation';
import type { ConversationStreams, Store, StoredEvent } from '#store';
import type { Caches } from '../caches/caches.js';
import type { Tip } from '../log/chain.js';
import { damaged } from '../log/errors.js';
import { decodeEvent } from '../log/event-codec.js';
import { ContentReader } from './content-reader.js';

/** A state as of some event, with that event's hash. */
export interface FoldedState {
  readonly state: ConversationState;
  readonly hash: Buffer;
}

/** What reading a conversation needs. Its state may be a past one. */
export type ReadableConversation = Pick<Conversation, 'store' | 'streams' | 'state' | 'contents'>;

/** One conversation as this instance knows it: its state, kept up with the log, and the store that holds it. */
export class Conversation {
  readonly state: ConversationState;
  readonly contents: ContentReader;
  /** The revision of the newest erasure since it was loaded. If it changes across an `await`, text was erased. */
  lastErasure = 0;
  /** The revision of the stored snapshot when last seen. */
  snapshotRevision: number;
  /** As latin1 text. A buffer would keep alive the whole page of events that it came with. */
  private hash: string;

  constructor(
    readonly store: Store,
    readonly caches: Caches,
    readonly streams: ConversationStreams,
    { state, hash }: FoldedState,
  ) {
    this.state = state;
    this.hash = hash.toString('latin1');
    this.snapshotRevision = state.head.revision;
    this.contents = new ContentReader(caches.contents, this);
  }

  get tip(): Tip {
    const { revision, updatedAt } = this.state.head;
    return { revision, hash: Buffer.from(this.hash, 'latin1'), recordedAt: updatedAt };
  }

  get exists(): boolean {
    return this.state.head.revision > 0 && !this.state.head.deleted;
  }

  /** In one read and one step, so that nobody sees an edit without the invalidation that came with it. */
  async catchUp(): Promise<void> {
    const from = this.state.head.revision + 1;
    this.apply(await this.store.log.read(this.streams.events, { from, sealed: false }));
  }

  /** Its events in a range of revisions, both inclusive, in one read and without their text. */
  async readEvents(from: number, to: number): Promise<Recorded[]> {
    return (await this.store.log.read(this.streams.events, { from, to, sealed: false })).map(decodeEvent);
  }

  /** Folds in events that are in the log. */
  apply(stored: readonly StoredEvent[], events = stored.map(decodeEvent)): void {
    const { head } = this.state;
    for (const [index, event] of events.entries()) {
      // A reader's catching up may have brought it already.
      if (event.revision <= head.revision) continue;
      if (event.revision > head.revision + 1) throw damaged(head.revision + 1, 'is missing');
      evolve(this.state, event);
      this.hash = stored[index]?.hash.toString('latin1') ?? this.hash;
      if (!isErasure(event)) continue;
      this.lastErasure = event.revision;
      this.caches.dropErased(this.streams.events, event.revision);
    }
  }
}

export function isErasure({ type }: { readonly type: string }): boolean {
  return type === 'ContentErased' || type === 'ConversationDeleted';
}

/** For work on a conversation other than the caller's, whose deletion must not fail the call. */
export async function unlessDeleted<Result>(
  { state }: Conversation,
  read: () => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await read();
  } catch (error) {
    if (state.head.deleted) return undefined;
    throw error;
  }
}
