import { hasErrorCode, TurnlogError } from '#contracts';
import {
  copyHistory,
  expectOnePoint,
  expectSameFork,
  familyOf,
  forkRange,
  invalidateSweptCopies,
  lastCopiedBy,
  startConversation,
} from '#conversation';
import { joinFamily } from '../catalog/families.js';
import {
  Commits,
  conversationNotFound,
  Conversations,
  HandlesCommand,
  newTag,
  Ports,
  systemActor,
} from '../core/index.js';
import type { Call, Conversation } from '../core/index.js';
import { type ConversationView, conversationView } from '../profile/conversation-view.js';
import { readCopies } from './read-copies.js';

/** Each erasure in the family that comes in the middle of a fork makes it begin again. */
const maxAttempts = 10;

@HandlesCommand('forkConversation', { extraScope: () => 'read' })
export class ForkConversationHandler {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly commits: Commits,
  ) {}

  async execute(call: Call<'forkConversation'>): Promise<ConversationView> {
    const { caller, request } = call;
    expectOnePoint(request);
    for (let attempt = 0; attempt < maxAttempts; attempt++) {
      const source = await this.conversations.get(call);
      const fork = await this.conversations.open({ caller, request: { conversationId: request.forkId } });
      if (!fork.exists) await this.copy(call, source, fork);
      if (!fork.exists) continue;
      expectSameFork(fork.state, source.state, request);
      return conversationView(fork);
    }
    throw new TurnlogError(
      'store_unavailable',
      'Text keeps being erased during the fork. Try again shortly.',
    );
  }

  /**
   * The fork joins the family before it reads the source. So a redaction is either in what it reads, or finds it in
   * the family: whole, to be redacted too, or still empty, to be deleted so that this commit fails.
   */
  private async copy(
    { caller, request }: Call<'forkConversation'>,
    source: Conversation,
    fork: Conversation,
  ): Promise<void> {
    const { store } = this.ports;
    const { state } = source;
    const tag = newTag(this.ports);
    // A point that is refused should leave nothing in the family.
    lastCopiedBy(state, request);
    await Promise.all([
      joinFamily(store, familyOf(state), { tag: state.head.tag, streams: source.streams }),
      joinFamily(store, familyOf(state), { tag, streams: fork.streams }),
    ]);
    await source.catchUp();
    if (!source.exists) throw conversationNotFound();

    const readRevision = state.head.revision;
    const copied = await readCopies(source, copyHistory(state, forkRange(state, request), tag));
    if (!copied) return;
    const events = [startConversation({ conversationId: request.forkId, tag }), ...copied];
    try {
      await this.commits.commit(fork, caller.actor, { decide: () => (fork.exists ? [] : events) });
      await source.catchUp();
      await this.commits.commit(fork, systemActor, {
        decide: () => invalidateSweptCopies(fork.state, state, readRevision),
      });
    } catch (error) {
      if (!hasErrorCode(error, 'not_found')) throw error;
    }
  }
}
