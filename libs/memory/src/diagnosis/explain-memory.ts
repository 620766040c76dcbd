import { Injectable } from '@nestjs/common';
import type { Selection } from '#context';
import type { ResponseOf, Settings } from '#contracts';
import { familyOf } from '#conversation';
import { Catalog } from '../catalog/catalog.js';
import { type Conversation, conversationIdOf, unlessDeleted, userIdOf } from '../core/index.js';
import type { RememberedUser } from '../user-memory/memories/remembered-user.js';
import { RememberedUsers } from '../user-memory/memories/remembered-users.js';
import { BorrowedMemories } from '../user-memory/prompt/block.js';
import { idOf, type Mention } from '../user-memory/sources/mentions.js';
import { findStanding } from './find-phrase.js';
import type { Phrase } from './phrase.js';

export type MemoryFinding = Pick<ResponseOf<'explain'>, 'cause' | 'memoryId' | 'conversationId' | 'quote'>;

interface Asked {
  readonly phrase: Phrase;
  readonly settings: Settings;
  /** The next prompt, if one fits. */
  readonly next?: Selection;
}

/** Looks for a phrase in the user's memories and other conversations, and says what keeps it out of a prompt. */
@Injectable()
export class MemoryExplainer {
  constructor(
    private readonly users: RememberedUsers,
    private readonly catalog: Catalog,
  ) {}

  async find(conversation: Conversation, asked: Asked): Promise<MemoryFinding | undefined> {
    const userId = await userIdOf(conversation);
    if (userId === undefined) return undefined;
    const { tenant } = conversation.streams;
    const user = await this.users.current({ tenant, userId });
    const finding =
      amongMemories(user, conversation, asked) ?? (await this.inTurns(user, conversation, userId, asked));
    return finding && !asked.settings.userMemory ? { ...finding, cause: 'memory_off' } : finding;
  }

  private async inTurns(
    user: RememberedUser,
    { streams, state }: Conversation,
    userId: string,
    { phrase, settings }: Asked,
  ): Promise<MemoryFinding | undefined> {
    for await (const other of this.catalog.list(streams.tenant, { userId })) {
      const lends = user.lender(other.streams.events.id) !== undefined;
      // Between two conversations that both have it off, user memory explains nothing.
      if (familyOf(other.state) === familyOf(state) || !(lends || settings.userMemory)) continue;
      const found = await unlessDeleted(other, async () => {
        const { quote } = await findStanding(other, phrase);
        return quote === undefined ? undefined : { quote, conversationId: await conversationIdOf(other) };
      });
      if (found) return { cause: lends ? 'not_a_memory' : 'memory_off', ...found };
    }
    return undefined;
  }
}

function amongMemories(
  user: RememberedUser,
  conversation: Conversation,
  { phrase, next }: Asked,
): MemoryFinding | undefined {
  const set = user.memories;
  const borrowed = new BorrowedMemories(set, conversation);
  const describe = (mention: Mention): Omit<MemoryFinding, 'cause'> => ({
    memoryId: idOf(mention),
    conversationId: user.lender(mention.streamId)?.conversationId,
    quote: phrase.findIn(mention.text)?.quote,
  });
  const matching = set.bestFirst.filter(
    (memory) => phrase.findIn(memory.latest.text) && borrowed.mentionOf(memory),
  );
  const memory = matching.find((each) => !borrowed.isOutdated(each)) ?? matching[0];
  if (!memory) {
    const forgotten = set.forgotten.find(({ text }) => phrase.findIn(text));
    return forgotten && { cause: 'memory_forgotten', ...describe(forgotten) };
  }
  const found = describe(borrowed.mentionOf(memory)!);
  if (borrowed.isOutdated(memory)) return { cause: 'memory_superseded', ...found };
  const choice = next?.borrowed?.choice;
  const isTooNew = choice && memory.mentions.every(({ recordedAt }) => recordedAt >= choice.at);
  return { cause: isTooNew ? 'memory_too_new' : 'memory_over_budget', ...found };
}
