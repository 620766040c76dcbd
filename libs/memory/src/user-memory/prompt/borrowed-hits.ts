import type { BorrowedHit } from '#context';
import { originOf } from '#conversation';
import type { Selected } from '#recall';
import { eventKey } from '../memories/decisions.js';
import type { RememberedUser } from '../memories/remembered-user.js';
import type { UserMemory } from '../memories/user-memory.js';
import type { Block, BorrowedMemories } from './block.js';

const limits = { decidedSince: 32, matching: 5 };

interface Sought {
  readonly block: Block;
  /** When the block was chosen. */
  readonly chosenAt: number;
  /** Empty where nothing is recalled. */
  readonly query: string;
}

/**
 * The memories that go before the latest turn, so that the block can stay as it is: new ones that update it, those that
 * a caller has decided on since, and those that match the query. They rank above all messages.
 */
export function memoryHits(memories: BorrowedMemories, { block, chosenAt, query }: Sought): BorrowedHit[] {
  const { set } = memories;
  const wanted = new Set<UserMemory>([
    ...[...block.memories]
      .flatMap((memory) => set.updatesOf(memory))
      .filter(({ latest }) => latest.recordedAt >= chosenAt),
    ...set
      .decidedSince(chosenAt)
      .slice(0, limits.decidedSince)
      .filter((memory) => !memories.isOutdated(memory)),
    ...(query === '' ? [] : set.matching(query, limits.matching)),
  ]);
  return [...wanted].flatMap((memory, place) => {
    const line = block.memories.has(memory) ? undefined : memories.lineOf(memory);
    return line ? { line, needs: memories.updatesOf([memory]), rank: place - wanted.size } : [];
  });
}

/** A reply repeats what it was told, so a message needs the updates of all that was stated in its turn. */
export function* messageHits(
  user: RememberedUser,
  memories: BorrowedMemories,
  selected: readonly Selected[],
): Generator<BorrowedHit> {
  /** Forks of one conversation hold the same messages. Each comes from the first that it was found in. */
  const streamOfOrigin = new Map<string, number>();
  for (const { history, turn, revision, passages, tokens, rank } of selected) {
    const streamId = history.id;
    const state = user.lender(streamId)?.conversation.state;
    const holder = state?.erasures.holderOf(revision);
    if (!state || holder === undefined) continue;
    const origin = eventKey(originOf(state, revision));
    if (!streamOfOrigin.has(origin)) streamOfOrigin.set(origin, streamId);
    if (streamOfOrigin.get(origin) !== streamId) continue;
    const line = {
      isMemory: false,
      streamId,
      tag: state.head.tag,
      turn,
      revision,
      holder,
      ranges: passages,
      tokens,
    };
    yield { line, needs: memories.updatesOf(memories.set.saidIn(line).map(({ memory }) => memory)), rank };
  }
}
