import { memoryIdOf } from '#context';
import { invalidField, type ResponseOf, TurnlogError } from '#contracts';
import { assertMemory, forgetMemory, markMemory, type StatementRef } from '#conversation';
import {
  type Call,
  Commits,
  Conversations,
  eventOf,
  HandlesCommand,
  idempotent,
  settingsOf,
  userIdOf,
} from '../../core/index.js';
import { RememberedUsers } from '../memories/remembered-users.js';
import { findQuote } from '../sources/find-quote.js';
import { type MemoryView, memoryView, unknownMemory } from './memory-view.js';

/** Each time that the memory was said, since a decision about it holds for all of them. */
async function statementsOf(
  users: RememberedUsers,
  { caller, request }: Call<'addMemory' | 'forgetMemory'>,
  { memoryId, path }: { memoryId: string; path: string },
): Promise<StatementRef[]> {
  const { memories } = await users.current({ tenant: caller.tenant, userId: request.userId });
  const found = memories.find(memoryId);
  if (!found) throw unknownMemory(path);
  return [...new Map(found.memory.mentions.map(({ ref }) => [JSON.stringify(ref), ref])).values()];
}

@HandlesCommand('addMemory', {
  // Finding a quote tells whether the conversation holds it.
  extraScope: ({ conversationId }) => (conversationId === undefined ? undefined : 'read'),
  withoutStoredText: ({ memoryId, status, sentAt }, { text }) => ({ memoryId, text, status, sentAt }),
})
export class AddMemoryHandler {
  constructor(
    private readonly commits: Commits,
    private readonly conversations: Conversations,
    private readonly users: RememberedUsers,
  ) {}

  async execute(call: Call<'addMemory'>): Promise<MemoryView> {
    const { caller, request } = call;
    const { userId, conversationId } = request;
    const memoryId = await (conversationId === undefined
      ? this.assert(call)
      : this.mark(call, conversationId));
    const user = await this.users.current({ tenant: caller.tenant, userId });
    const found = user.memories.find(memoryId);
    if (found) return memoryView(user, user.memories, found.memory);
    throw new TurnlogError(
      'source_changed',
      'The memory was added, and has been forgotten or withdrawn since.',
    );
  }

  private async assert(call: Call<'addMemory'>): Promise<string> {
    const { caller, request } = call;
    const { conversation, events } = await this.commits.writeLog(
      caller,
      { id: request.userId, owner: 'user' },
      {
        idempotent: idempotent('addMemory', request),
        decide: async ({ state }) =>
          assertMemory(state, { text: request.text, supersedes: await this.superseded(call) }),
      },
    );
    const { revision } = eventOf(events, 'MemoryAsserted');
    return memoryIdOf({ tag: conversation.state.head.tag, revision, holder: revision });
  }

  private async mark(call: Call<'addMemory'>, conversationId: string): Promise<string> {
    const { caller, request } = call;
    const conversation = await this.conversations.get({ caller, request: { conversationId } });
    const events = await this.commits.commit(conversation, caller.actor, {
      idempotent: idempotent('addMemory', request),
      decide: async ({ state }) => {
        if ((await userIdOf(conversation)) !== request.userId)
          throw invalidField('conversationId', 'is not a conversation of this user.');
        if (!(await settingsOf(conversation)).userMemory)
          throw invalidField(
            'conversationId',
            'has userMemory off. Turn it on, or leave conversationId out.',
          );
        const quote = await findQuote(conversation, request.text.trim());
        if (!quote)
          throw invalidField(
            'text',
            "is not, word for word, in a message of the user's in that conversation.",
          );
        const { memories } = await this.users.current({ tenant: caller.tenant, userId: request.userId });
        if (memories.withholds(state, quote.turn))
          throw invalidField(
            'text',
            'is in a turn whose memory was forgotten. To assert it, leave conversationId out.',
          );
        return markMemory(state, { ...quote, supersedes: await this.superseded(call) });
      },
    });
    const { of: revision, start, end } = eventOf(events, 'MemoryMarked').data;
    const { head, erasures } = conversation.state;
    return memoryIdOf({
      tag: head.tag,
      revision,
      holder: erasures.holderOf(revision) ?? revision,
      ranges: [[start, end]],
    });
  }

  private async superseded(call: Call<'addMemory'>): Promise<StatementRef[] | undefined> {
    const memoryId = call.request.supersedes;
    return memoryId === undefined
      ? undefined
      : statementsOf(this.users, call, { memoryId, path: 'supersedes' });
  }
}

@HandlesCommand('forgetMemory')
export class ForgetMemoryHandler {
  constructor(
    private readonly commits: Commits,
    private readonly users: RememberedUsers,
  ) {}

  async execute(call: Call<'forgetMemory'>): Promise<ResponseOf<'forgetMemory'>> {
    const { caller, request } = call;
    const { userId, memoryId } = request;
    await this.commits.writeLog(
      caller,
      { id: userId, owner: 'user' },
      {
        idempotent: idempotent('forgetMemory', request),
        decide: async () =>
          forgetMemory(await statementsOf(this.users, call, { memoryId, path: 'memoryId' })),
      },
    );
    return { memoryId };
  }
}
