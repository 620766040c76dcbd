import { parseMemoryId } from '#context';
import { addTo, allRevisionsOf, type ConversationState, originOf, type StatementRef } from '#conversation';
import { TextMatcher } from '#recall';
import { MemoryLinks } from '#summarizer';
import type { Mention } from '../sources/mentions.js';
import { correctionsAmong, eventKey, namedBy } from './decisions.js';
import { bySaid, memoriesOf, type UserMemory } from './user-memory.js';

/** An old statement on a much repeated subject brings only the newest few of its updates. */
const maxUpdates = { followed: 64, shown: 6 };

export interface Placed {
  readonly mention: Mention;
  readonly memory: UserMemory;
}

export interface Supersession {
  readonly by: UserMemory;
  /** A model's word changes a memory's status, but takes nothing out of a prompt. */
  readonly isByModel?: true;
}

/** All of one user's memories at one moment. It never changes, and works out what it is asked for when it is asked. */
export class MemorySet {
  /** By when each was last said. */
  readonly oldestFirst: readonly UserMemory[];
  readonly forgotten: readonly Mention[];
  /** By the tag of their stream. */
  private readonly byTag = new Map<string, Placed[]>();
  private readonly byTurn = new Map<string, Map<number, Placed[]>>();
  private readonly updates = new Map<UserMemory, readonly UserMemory[]>();
  /** The messages that hold a forgotten statement, or did until it was masked. */
  private readonly forgottenIn: ReadonlySet<string>;
  private readonly corrections: ReadonlyMap<UserMemory, UserMemory>;
  private readonly links: MemoryLinks<UserMemory>;
  private ranked?: readonly UserMemory[];
  private decided?: readonly UserMemory[];
  private matcher?: TextMatcher<UserMemory>;

  constructor(mentions: readonly Mention[], forgottenRefs: readonly StatementRef[]) {
    const isForgotten = namedBy(forgottenRefs);
    this.forgotten = mentions.filter(isForgotten);
    this.forgottenIn = new Set(forgottenRefs.map(eventKey));
    this.oldestFirst = memoriesOf(mentions.filter((mention) => !isForgotten(mention)));
    for (const memory of this.oldestFirst) {
      for (const mention of memory.mentions) addTo(this.byTag, mention.tag, { mention, memory });
    }
    this.corrections = correctionsAmong(this.oldestFirst);
    this.links = new MemoryLinks(this.oldestFirst);
  }

  /** By the id of any of its mentions. An id from before a redaction holds only where that has not moved the statement. */
  find(memoryId: string): Placed | undefined {
    const id = parseMemoryId(memoryId);
    return (
      id &&
      this.byTag.get(id.tag)?.find(({ mention: { revision, holder, start, end, masks } }) => {
        const isInPlace = holder === id.holder || !masks?.before;
        return revision === id.revision && isInPlace && start <= id.start && id.start < end;
      })
    );
  }

  /** The mentions in one turn. Those of a user's log are in none, so each event counts as a turn. */
  saidIn(place: { tag: string; turn: number; revision: number }): readonly Placed[] {
    const { tag } = place;
    const turnOf = ({ turn, revision }: typeof place): number => turn || revision;
    let turns = this.byTurn.get(tag);
    if (!turns) {
      this.byTurn.set(tag, (turns = new Map()));
      for (const placed of this.byTag.get(tag) ?? []) addTo(turns, turnOf(placed.mention), placed);
    }
    return turns.get(turnOf(place)) ?? [];
  }

  /** The reply to a statement often repeats it, so all of a turn with a forgotten memory stays where it was said. */
  withholds(state: ConversationState, turn: number): boolean {
    if (this.forgottenIn.size === 0) return false;
    const said = state.transcript.get(turn);
    const versions = said ? allRevisionsOf(said) : [];
    return versions.some((revision) => this.forgottenIn.has(eventKey(originOf(state, revision))));
  }

  /** The most worth first, and of equal ones the newest. */
  get bestFirst(): readonly UserMemory[] {
    return (this.ranked ??= this.oldestFirst.toReversed().sort((a, b) => b.worth - a.worth));
  }

  /** Those that a caller has asserted or marked since then, the newest first. */
  decidedSince(time: number): UserMemory[] {
    this.decided ??= this.oldestFirst
      .filter(({ decidedAt }) => decidedAt !== undefined)
      .sort((a, b) => b.decidedAt! - a.decidedAt!);
    const count = this.decided.findIndex(({ decidedAt }) => decidedAt! < time);
    return this.decided.slice(0, count < 0 ? Infinity : count);
  }

  /** Searches the words that are in no message, and so in no keyword index: assertions and paraphrases. */
  matching(query: string, limit: number): UserMemory[] {
    const unindexed = ({ latest }: UserMemory): string | undefined =>
      latest.messageId === undefined ? latest.text : latest.note?.paraphrase;
    this.matcher ??= new TextMatcher(this.oldestFirst.filter(unindexed).reverse(), (memory) =>
      unindexed(memory)!,
    );
    return this.matcher.bestFirst(query, limit);
  }

  /** What a caller has decided holds over what is inferred. */
  supersession(memory: UserMemory): Supersession | undefined {
    const corrected = this.corrections.get(memory);
    if (corrected) return { by: corrected };
    const { supersededBy: by, isByModel } = this.links.of(memory);
    return by && !this.isOverruled(by, memory) ? { by, isByModel } : undefined;
  }

  /** Whether it is left out of a block of memories, for a reader who `sees` only some of those that supersede it. */
  isOutdated(memory: UserMemory, sees: (later: UserMemory) => boolean = () => true): boolean {
    const chain = new Set([memory]);
    for (const each of chain) {
      const { by, isByModel } = this.supersession(each) ?? {};
      if (!by || isByModel) return false;
      if (sees(by)) return true;
      chain.add(by);
    }
    return false;
  }

  /** The memories that it must not appear without, oldest first. None of them is outdated. */
  updatesOf(memory: UserMemory): readonly UserMemory[] {
    const updates = this.updates.get(memory) ?? this.findUpdates(memory);
    this.updates.set(memory, updates);
    return updates;
  }

  private findUpdates(memory: UserMemory): UserMemory[] {
    const reached = new Set([memory]);
    for (const each of reached) {
      const by = this.supersession(each)?.by;
      if (by) reached.add(by);
      for (const update of this.links.of(each).updates)
        if (reached.size < maxUpdates.followed) reached.add(update);
    }
    reached.delete(memory);
    const current = [...reached].filter((each) => !this.isOutdated(each)).sort(bySaid);
    const successor = endOfChain(memory, (each) => this.supersession(each)?.by);
    return current.filter((each, at) => each === successor || at >= current.length - maxUpdates.shown);
  }

  /** A caller may say that an older memory holds after all, which undoes what the later one was inferred to do. */
  private isOverruled(later: UserMemory, older: UserMemory): boolean {
    if (!this.corrections.has(later)) return false;
    return (
      bySaid(
        endOfChain(later, (each) => this.corrections.get(each)),
        older,
      ) <= 0
    );
  }
}

/** A memory that comes again ends the chain. */
function endOfChain(first: UserMemory, next: (memory: UserMemory) => UserMemory | undefined): UserMemory {
  const chain = new Set([first]);
  for (const each of chain) chain.add(next(each) ?? each);
  return [...chain].at(-1)!;
}
