import {
  allBorrowed,
  type BlockChoice,
  type Borrowed,
  cutOf,
  type MemoryOffer,
  type Selection,
} from '#context';
import { familyOf, isCurrentText } from '#conversation';
import type { Selected } from '#recall';
import type { Conversation } from '../../core/index.js';
import type { Shared } from '../../recall/other-conversations.js';
import type { MemorySet } from '../memories/memory-set.js';
import type { RememberedUser } from '../memories/remembered-user.js';
import type { RememberedUsers } from '../memories/remembered-users.js';
import { type Block, BorrowedMemories } from './block.js';
import { memoryHits, messageHits } from './borrowed-hits.js';

export interface LoanTerms {
  readonly budget: number;
  readonly memoryTokens: number;
  readonly now: number;
  /** The conversation's prompt before this one. */
  readonly previous?: Selection;
  /** What `borrowerOf` gave before the conversation's user was read. */
  readonly borrower: string;
}

/** Changes when the conversation gets another user, or turns user memory on or off. */
export function borrowerOf({ state: { head } }: Conversation): string {
  return `${head.userRevision} ${head.settings.userMemory}`;
}

/** What one prompt borrows from its user's other conversations and log. */
export class Loan {
  private readonly family: string;
  /** The block that an earlier prompt chose, for as long as it may be kept. */
  private held?: Selection;
  /** That block, as it was last checked against the memories. */
  private kept?: { readonly set: MemorySet; readonly block?: Block };
  private shortfall?: BlockChoice['shortfall'];
  /** Of the last offer: the room that it was asked for, and whether it was made from all of the user's memories. */
  private roomTokens = 0;
  private wasWhole = true;

  constructor(
    private readonly users: RememberedUsers,
    readonly user: RememberedUser,
    private readonly conversation: Conversation,
    private readonly terms: LoanTerms,
  ) {
    const { head } = conversation.state;
    const { previous, budget, memoryTokens } = terms;
    const choice = previous?.borrowed?.choice;
    const hasSameTerms = previous?.budget === budget && choice?.memoryTokens === memoryTokens;
    this.family = familyOf(conversation.state);
    this.held =
      hasSameTerms && !choice.shortfall && choice.revision >= (head.userRevision ?? 0) ? previous : undefined;
  }

  /** Waits for the projections only where a block has to be chosen. */
  async open(): Promise<this> {
    if (!this.heldBlock()) await this.chooseAgain();
    return this;
  }

  /** What recall may search. */
  get shared(): Shared {
    const { user, family } = this;
    const { memories } = user;
    return {
      index: user.index,
      includes: ({ streams }) => (user.lender(streams.events.id)?.family ?? family) !== family,
      withholds: ({ state }, turn) => memories.withholds(state, turn),
    };
  }

  offer(query: string, elsewhere: readonly Selected[]): MemoryOffer {
    const { memoryTokens, now } = this.terms;
    const memories = this.memories;
    const held = this.heldBlock();
    const heldChoice = this.held?.borrowed?.choice;
    const { shortfall } = this;
    this.wasWhole = this.user.isWhole || shortfall === 'withheld';
    return {
      memoryTokens,
      within: ({ chosenTokens, keptTokens }) => {
        const newChoice = {
          at: now,
          revision: this.conversation.state.head.revision,
          memoryTokens,
          shortfall,
        };
        if (shortfall === 'withheld') return { choice: newChoice, block: [], blockTokens: 0, hits: [] };
        this.roomTokens = chosenTokens;
        const isKept = held && heldChoice && (held.tokens <= keptTokens || held.lines.length === 0);
        const [choice, block] = isKept
          ? [heldChoice, held]
          : [newChoice, memories.choose(chosenTokens, memoryTokens)];
        const first = memoryTokens > 0 ? memoryHits(memories, { block, chosenAt: choice.at, query }) : [];
        const hits = concat(first, messageHits(this.user, memories, elsewhere));
        return { choice, block: block.lines, blockTokens: block.tokens, hits };
      },
    };
  }

  /** For a prompt that has no room beside what it must hold. False if it has borrowed nothing already. */
  withhold(): boolean {
    if (this.shortfall === 'withheld') return false;
    [this.shortfall, this.held] = ['withheld', undefined];
    return true;
  }

  /**
   * False where the prompt must be built again. A moved cut ends the provider's cache anyway, so the block is then
   * chosen again. And all that was borrowed must stand in its own log, which no projection or cache can hide.
   */
  async confirm(selection: Selection, hasText: (line: Borrowed) => boolean): Promise<boolean> {
    const { user, held } = this;
    // The prompt was planned from the present state, in which the conversation may be another user's.
    if (borrowerOf(this.conversation) !== this.terms.borrower && this.withhold()) return false;
    const block = selection.borrowed?.block ?? [];
    if (held && cutOf(held) !== cutOf(selection)) {
      await this.chooseAgain();
      if (
        this.shortfall ||
        !isSameBlock(block, this.memories.choose(this.roomTokens, this.terms.memoryTokens).lines)
      )
        return false;
    }
    const lines = allBorrowed(selection);
    const others = new Set(lines.map(({ streamId }) => streamId));
    // The prompt's own conversation has always just changed, and its state is at hand.
    others.delete(this.conversation.streams.events.id);
    await user.refresh(others);
    this.users.weighed(user);
    const { memories } = this;
    if (this.wasWhole && lines.every((line) => hasText(line) && this.isLent(memories, line))) return true;
    // One stale source suggests that the projections have stopped, and that others are stale too.
    await user.refresh();
    await this.open();
    return false;
  }

  private get memories(): BorrowedMemories {
    return new BorrowedMemories(this.user.memories, this.conversation);
  }

  private heldBlock(): Block | undefined {
    const lines = this.held?.borrowed?.block;
    if (!lines) return undefined;
    const { memories } = this;
    if (this.kept?.set !== memories.set) this.kept = { set: memories.set, block: memories.keep(lines) };
    return this.kept.block;
  }

  private async chooseAgain(): Promise<void> {
    this.held = undefined;
    this.shortfall ??= (await this.users.tryToCatchUp(this.user)) ? undefined : 'lagging';
  }

  private isLent(memories: BorrowedMemories, line: Borrowed): boolean {
    const isOwn = line.streamId === this.conversation.streams.events.id;
    const source = isOwn ? this.conversation : this.user.lender(line.streamId)?.conversation;
    if (!source || !isCurrentText(source.state, line)) return false;
    return line.isMemory
      ? memories.standing(line) !== undefined
      : !memories.set.withholds(source.state, line.turn);
  }
}

function* concat<Item>(first: Iterable<Item>, second: Iterable<Item>): Generator<Item> {
  yield* first;
  yield* second;
}

function isSameBlock(a: readonly Borrowed[], b: readonly Borrowed[]): boolean {
  const describe = ({ streamId, holder, ranges, paraphrase }: Borrowed): unknown => [
    streamId,
    holder,
    ranges,
    paraphrase,
  ];
  return JSON.stringify(a.map(describe)) === JSON.stringify(b.map(describe));
}
