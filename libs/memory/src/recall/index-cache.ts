import { type BoundedCache, type Caches, type Conversation, Locks } from '../core/index.js';
import { isUnerased } from './indexable.js';

const overheadBytes = { entry: 1024, block: 1024 };

/** A part of an index, with the messages that it was made from. */
export interface Block {
  readonly revisions: Uint32Array;
  readonly holders: Uint32Array;
  readonly byteLength: number;
}

/** It never changes, so a search may keep it across an `await`. */
export interface Index<Part extends Block> {
  readonly blocks: readonly Part[];
  /** The last event that it covers. */
  readonly through: number;
}

interface Entry<Part extends Block> {
  index: Index<Part>;
  /** The conversation's `amendedRevision` when the index was last found free of erased text. */
  checkedAt: number;
  /** The newest state that went into the index. */
  revision: number;
}

const emptyIndex = { blocks: [], through: 0 };

export function holdsErased(conversation: Conversation, { revisions, holders }: Block): boolean {
  for (let place = 0; place < revisions.length; place++) {
    if (!isUnerased(conversation, revisions[place]!, holders[place]!)) return true;
  }
  return false;
}

/** One kind of index for all conversations, under one bound. It hands none out before it is up to date. */
export class IndexCache<Part extends Block> {
  private readonly entries: BoundedCache<number, Entry<Part>>;
  private readonly locks = new Locks();

  constructor(
    caches: Caches,
    private readonly extend: (conversation: Conversation, index: Index<Part>) => Promise<Index<Part>>,
  ) {
    this.entries = caches.withText({
      share: 1 / 4,
      bytesOf: ({ index }) =>
        index.blocks.reduce(
          (sum, block) => sum + overheadBytes.block + block.byteLength,
          overheadBytes.entry,
        ),
    });
  }

  of(conversation: Conversation): Promise<Index<Part>> {
    const { id } = conversation.streams.events;
    const entry = this.entries.get(id) ?? { index: emptyIndex, checkedAt: 0, revision: 0 };
    // It goes in before the update, so that an erasure during the update drops it.
    this.entries.set(id, entry);
    return this.locks.run(id, async () => {
      const before = entry.index;
      await this.update(conversation, entry);
      if (entry.index !== before) this.entries.weighAgain(id, entry);
      return entry.index;
    });
  }

  /** A conversation can leave memory and come back while its index stays, and so miss an erasure. */
  private async update(conversation: Conversation, entry: Entry<Part>): Promise<void> {
    const { head } = conversation.state;
    if (head.revision < entry.revision) await conversation.catchUp();
    if (entry.checkedAt !== head.amendedRevision) {
      if (entry.index.blocks.some((block) => holdsErased(conversation, block))) entry.index = emptyIndex;
      entry.checkedAt = head.amendedRevision;
    }
    entry.index = await this.extend(conversation, entry.index);
    entry.revision = head.revision;
  }
}
