import { type Borrowed, dateTokens, memoryIdOf } from '#context';
import { dateOf } from '#conversation';
import type { MemorySet } from '../memories/memory-set.js';
import { byMention, type UserMemory } from '../memories/user-memory.js';
import { lineOf, type Mention } from '../sources/mentions.js';

/** Once so many memories in a row have not fitted, the room is as good as full. */
const maxMisfits = 32;

export interface Block {
  /** Oldest first. */
  readonly lines: readonly Borrowed[];
  readonly memories: ReadonlySet<UserMemory>;
  /** Of its lines and their dates. */
  readonly tokens: number;
}

export const emptyBlock: Block = { lines: [], memories: new Set(), tokens: 0 };

/** A user's memories as one conversation sees them. It has its own words already, and a fork has its source's. */
export class BorrowedMemories {
  constructor(
    readonly set: MemorySet,
    private readonly family: string,
  ) {}

  /** Where it was last said outside the family. */
  mentionOf({ mentions }: UserMemory): Mention | undefined {
    return mentions.findLast(({ family }) => family !== this.family);
  }

  /** The best that fit, each with its updates. */
  choose(roomTokens: number): Block {
    const chosen = new Map<UserMemory, Mention>();
    const dates = new Set<string>();
    let [left, misfits] = [roomTokens, 0];
    for (const memory of this.set.bestFirst) {
      if (misfits === maxMisfits) break;
      if (chosen.has(memory) || !this.mentionOf(memory) || this.set.isOutdated(memory)) continue;
      const added = [memory, ...this.set.updatesOf(memory)].flatMap((each) => {
        const mention = chosen.has(each) ? undefined : this.mentionOf(each);
        return mention ? { memory: each, mention, line: lineOf(mention) } : [];
      });
      const tokens = tokensOf(added, dates);
      misfits = tokens > left ? misfits + 1 : 0;
      if (tokens > left) continue;
      left -= tokens;
      for (const each of added) {
        chosen.set(each.memory, each.mention);
        dates.add(dateOf(each.mention.sentAt));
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
      const { by, isByModel } = this.set.supersession(found.memory) ?? {};
      if (by && !isByModel && this.mentionOf(by)) return undefined;
      kept.push({ ...found, line: lineOf(found.mention, { withParaphrase: line.paraphrase !== undefined }) });
    }
    return {
      lines: kept.map(({ line }) => line),
      memories: new Set(kept.map(({ memory }) => memory)),
      tokens: tokensOf(kept, new Set()),
    };
  }

  /** The memory of a line, if the line would still read the same. */
  standing(line: Borrowed): { memory: UserMemory; mention: Mention } | undefined {
    const found = this.set.find(memoryIdOf(line));
    if (!found) return undefined;
    const { streamId, holder, start, end, note } = found.mention;
    const isSameText =
      streamId === line.streamId &&
      holder === line.holder &&
      start === line.ranges?.[0]?.[0] &&
      end === line.ranges[0][1];
    return isSameText && (!line.paraphrase || line.paraphrase[0] === note?.at[0]) ? found : undefined;
  }

  /** The lines that must stand beside these memories. */
  updatesOf(memories: Iterable<UserMemory>): Borrowed[] {
    const updates = new Set(Array.from(memories).flatMap((memory) => this.set.updatesOf(memory)));
    return [...updates].flatMap((update) => this.lineOf(update) ?? []);
  }

  lineOf(memory: UserMemory): Borrowed | undefined {
    const mention = this.mentionOf(memory);
    return mention && lineOf(mention);
  }
}

function tokensOf(
  added: readonly { mention: Mention; line: Borrowed }[],
  dates: ReadonlySet<string>,
): number {
  const newDates = new Set(
    added.map(({ mention }) => dateOf(mention.sentAt)).filter((date) => !dates.has(date)),
  );
  return added.reduce((tokens, { line }) => tokens + line.tokens, dateTokens * newDates.size);
}
