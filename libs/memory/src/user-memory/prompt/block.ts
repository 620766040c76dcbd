import { type Borrowed, dateTokens } from '#context';
import { dayOf, familyOf } from '#conversation';
import type { Conversation } from '../../core/index.js';
import type { MemorySet, Placed } from '../memories/memory-set.js';
import type { UserMemory } from '../memories/user-memory.js';
import { byMention, lineOf, type Mention } from '../sources/mentions.js';

/** Once so many memories in a row have not fitted, the room is as good as full. */
const maxMisfits = 32;
/** Each prompt checks the source of each quote, so `memoryTokens` bounds their number too: one for so many tokens. */
const tokensPerQuote = 30;

export interface Block {
  /** Oldest first. */
  readonly lines: readonly Borrowed[];
  readonly memories: ReadonlySet<UserMemory>;
  /** Of its lines and their dates. */
  readonly tokens: number;
}

/**
 * A user's memories as one conversation sees them. Its forks and its source do not exist for it. It has its own words
 * already, and borrows them only as updates, since the turn that said them may be out of the prompt.
 */
export class BorrowedMemories {
  private readonly family: string;
  private readonly streamId: number;

  constructor(
    readonly set: MemorySet,
    { state, streams }: Conversation,
  ) {
    this.family = familyOf(state);
    this.streamId = streams.events.id;
  }

  /** Where it was last said outside the family. */
  mentionOf({ mentions }: UserMemory): Mention | undefined {
    return mentions.findLast(({ family }) => family !== this.family);
  }

  isOutdated(memory: UserMemory): boolean {
    return this.set.isOutdated(memory, (later) => this.mentionAsUpdate(later) !== undefined);
  }

  /** The best that fit, each with its updates. */
  choose(roomTokens: number, memoryTokens: number): Block {
    const chosen = new Map<UserMemory, Mention>();
    const days = new Set<number>();
    let [left, misfits] = [roomTokens, 0];
    let quotesLeft = Math.ceil(memoryTokens / tokensPerQuote);
    for (const memory of this.set.bestFirst) {
      if (misfits === maxMisfits) break;
      if (chosen.has(memory) || !this.mentionOf(memory) || this.isOutdated(memory)) continue;
      const added = [memory, ...this.set.updatesOf(memory)].flatMap((each) => {
        const mention = chosen.has(each) ? undefined : this.mentionAsUpdate(each);
        return mention ? { memory: each, mention, line: lineOf(mention) } : [];
      });
      const tokens = tokensOf(added, days);
      const quotes = added.filter(({ mention }) => mention.messageId !== undefined).length;
      const fits = tokens <= left && quotes <= quotesLeft;
      misfits = fits ? 0 : misfits + 1;
      if (!fits) continue;
      left -= tokens;
      quotesLeft -= quotes;
      for (const each of added) {
        chosen.set(each.memory, each.mention);
        days.add(dayOf(each.mention.sentAt));
      }
    }
    const oldestFirst = [...chosen.values()].sort(byMention);
    return {
      lines: oldestFirst.map((mention) => lineOf(mention)),
      memories: new Set(chosen.keys()),
      tokens: roomTokens - left,
    };
  }

  /** The block that an earlier prompt had. Undefined once any of it is withdrawn, or corrected elsewhere. */
  keep(lines: readonly Borrowed[]): Block | undefined {
    const kept: { memory: UserMemory; mention: Mention; line: Borrowed }[] = [];
    for (const line of lines) {
      const found = this.standing(line);
      if (!found) return undefined;
      if (this.set.isOutdated(found.memory, (later) => this.mentionOf(later) !== undefined)) return undefined;
      const { memory, mention } = found;
      kept.push({
        memory,
        mention,
        line: lineOf(mention, { withParaphrase: line.paraphrase !== undefined }),
      });
    }
    return {
      lines: kept.map(({ line }) => line),
      memories: new Set(kept.map(({ memory }) => memory)),
      tokens: tokensOf(kept, new Set()),
    };
  }

  /** The memory of a line, if the line would still read the same. */
  standing(line: Borrowed): Placed | undefined {
    const [from, to] = line.ranges?.[0] ?? [];
    return this.set.saidIn(line).find(({ mention: { streamId, holder, start, end, note } }) => {
      const isSameText = streamId === line.streamId && holder === line.holder && start === from && end === to;
      return isSameText && (!line.paraphrase || line.paraphrase[0] === note?.at[0]);
    });
  }

  /** The lines that must stand beside these memories. */
  updatesOf(memories: Iterable<UserMemory>): Borrowed[] {
    const updates = new Set(Array.from(memories).flatMap((memory) => this.set.updatesOf(memory)));
    return [...updates]
      .flatMap((update) => this.mentionAsUpdate(update) ?? [])
      .map((mention) => lineOf(mention));
  }

  lineOf(memory: UserMemory): Borrowed | undefined {
    const mention = this.mentionOf(memory);
    return mention && lineOf(mention);
  }

  private mentionAsUpdate(memory: UserMemory): Mention | undefined {
    const elsewhere = this.mentionOf(memory);
    if (elsewhere) return elsewhere;
    const own = memory.mentions.findLast(({ streamId }) => streamId === this.streamId);
    // A prompt checks its own messages against its state, which does not tell what became of a model's note.
    return own && { ...own, note: undefined };
  }
}

function tokensOf(added: readonly { mention: Mention; line: Borrowed }[], days: ReadonlySet<number>): number {
  const newDays = new Set(added.map(({ mention }) => dayOf(mention.sentAt)).filter((day) => !days.has(day)));
  return added.reduce((tokens, { line }) => tokens + line.tokens, dateTokens * newDays.size);
}
