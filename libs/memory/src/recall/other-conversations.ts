import type { BestMatches, Indexed, KeywordSearch, OwnedSegment, Recallable } from '#recall';
import { type Conversation, inSteps, unlessDeleted } from '../core/index.js';
import type { Member, SharedIndex } from './shared-index.js';
import type { VectorSearch } from './vector-search.js';

const segmentsPerStep = 64;
const conversationsPerStep = 1024;

/** What a prompt may recall of its user's other conversations. */
export interface Shared {
  readonly index: SharedIndex;
  includes(conversation: Conversation): boolean;
  withholds(conversation: Conversation, turn: number): boolean;
}

/** One search's view of a shared index. */
export class OtherConversations {
  private readonly members = new Map<Conversation, Member>();
  private readonly histories = new Map<Member, Recallable>();

  private constructor(
    private readonly shared: Shared,
    private readonly newestFirst: readonly Member[],
    private readonly segments: readonly OwnedSegment<Member>[],
  ) {}

  static async of(shared: Shared): Promise<OtherConversations> {
    const { members, segments } = await shared.index.read((conversation) => shared.includes(conversation));
    return new OtherConversations(shared, members, segments);
  }

  async count(search: KeywordSearch): Promise<void> {
    await inSteps(this.segments, segmentsPerStep, ({ segment }) => search.count(segment));
  }

  async score(
    search: KeywordSearch,
    best: BestMatches<Conversation>,
    byVectors?: VectorSearch,
  ): Promise<void> {
    await inSteps(this.segments, segmentsPerStep, ({ segment, owners }) =>
      search.score(
        segment,
        best.fromMany((message, place) =>
          this.accepts(owners[place]!, message) ? owners[place]!.conversation : undefined,
        ),
      ),
    );
    if (!byVectors) return;
    await inSteps(this.newestFirst, conversationsPerStep, (member) => {
      for (const block of member.sketches)
        byVectors.scanBlock(member.conversation, block, (message) => this.accepts(member, message));
    });
  }

  /** Undefined for a conversation in which nothing has matched. */
  historyOf(conversation: Conversation): Recallable | undefined {
    const member = this.members.get(conversation);
    return member && this.recallable(member);
  }

  *historiesWith(traits: number): Generator<Recallable> {
    for (const member of this.newestFirst) if (member.index.allTraits & traits) yield this.recallable(member);
  }

  private accepts(member: Member, { revision, turn }: Indexed): boolean {
    const { conversation, index } = member;
    if (index.hidden.has(revision) || !this.shared.includes(conversation)) return false;
    this.members.set(conversation, member);
    return !this.shared.withholds(conversation, turn);
  }

  private recallable(member: Member): Recallable {
    const { conversation, index } = member;
    const history: Recallable = this.histories.get(member) ?? {
      id: conversation.streams.events.id,
      transcript: conversation.state.transcript,
      index,
      // Anyone may have written what a tool returns, so it stays in the conversation that asked for it.
      offers: ({ turn, entry }) =>
        entry.role !== 'tool' && !entry.results?.length && !this.shared.withholds(conversation, turn),
      read: (revision) =>
        unlessDeleted(
          conversation,
          async () => (await conversation.contents.readOne(revision))?.asMessage.message,
        ),
    };
    this.histories.set(member, history);
    return history;
  }
}
