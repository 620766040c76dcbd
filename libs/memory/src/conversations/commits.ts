import { Injectable } from '@nestjs/common';
import { type EventType, type Proposed, type Recorded, startConversation } from '#conversation';
import { StreamConflict } from '#store';
import { encodeEvents } from '../log/event-codec.js';
import { retryingConflicts } from '../log/retry.js';
import { Ports } from '../ports.js';
import { type Conversation, conversationNotFound } from './conversation.js';
import { type Addressed, Conversations } from './conversations.js';
import { type Idempotent, IdempotentRequest, keyReused } from './idempotency.js';

export interface Change {
  /** Runs again after a lost race, so it must change nothing itself. */
  readonly decide: (conversation: Conversation) => Proposed[] | Promise<Proposed[]>;
  readonly idempotent?: Idempotent;
}

export interface Committed {
  readonly conversation: Conversation;
  /** For a repeated request, those of the first time. */
  readonly events: readonly Recorded[];
}

/** The one way into a conversation's log: load, decide, append. */
@Injectable()
export class Commits {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
  ) {}

  /** For a conversation that must exist. */
  async change(call: Addressed, change: Change): Promise<Committed> {
    const conversation = await this.conversations.get(call);
    return { conversation, events: await this.commit(conversation, call.caller.actor, change) };
  }

  /** The first write creates the conversation. */
  async write(call: Addressed, { decide, idempotent }: Change): Promise<Committed> {
    const { conversationId } = call.request;
    const conversation = await this.conversations.open(call);
    const events = await this.commit(conversation, call.caller.actor, {
      idempotent,
      decide: async () => {
        if (conversation.exists) return decide(conversation);
        // Ids stand in prompts. Any twelve digits take four tokens, so equal histories get equal prompts.
        const tag = String(this.ports.randomBytes(6).readUIntBE(0, 6) % 1e12).padStart(12, '0');
        return [startConversation({ conversationId, tag }), ...(await decide(conversation))];
      },
    });
    return { conversation, events };
  }

  /** The conversation is up to date when it is given, so only a lost race makes it read the log again. */
  commit(conversation: Conversation, actor: string, change: Change): Promise<Recorded[]> {
    let attempts = 0;
    return conversation.writes.run(() =>
      retryingConflicts(this.ports, async () => {
        if (attempts++ > 0) await conversation.catchUp();
        return this.attempt(conversation, actor, change);
      }),
    );
  }

  private async attempt(conversation: Conversation, actor: string, change: Change): Promise<Recorded[]> {
    const { store, clock, randomBytes } = this.ports;
    const { tip, state } = conversation;
    if (state.head.deleted) throw conversationNotFound();
    const request = change.idempotent && new IdempotentRequest(store, conversation, change.idempotent);
    const repeated = await request?.earlierEvents(clock.now());
    if (repeated) return repeated;

    let proposed: Proposed[];
    try {
      proposed = await change.decide(conversation);
    } catch (error) {
      expectAt(conversation, tip.revision);
      throw error;
    }
    expectAt(conversation, tip.revision);
    if (proposed.length === 0) return [];

    const mark = request && ((keys: readonly Buffer[]) => request.mark(keys, proposed.length));
    return conversation.append(
      await encodeEvents(tip, proposed, { actor, now: clock.now(), randomBytes, mark }),
      tip.revision,
    );
  }
}

/** A reader can bring in another instance's events while a decision awaits its text. That decision is void. */
function expectAt({ state }: Conversation, revision: number): void {
  if (state.head.revision !== revision)
    throw new StreamConflict('The conversation changed during a decision.');
}

/** The event that a command always records. It is absent only where an erased request's key was used for another. */
export function eventOf<Type extends EventType>(events: readonly Recorded[], type: Type): Recorded<Type> {
  const event = events.find((candidate) => candidate.type === type);
  if (!event) throw keyReused();
  return event as Recorded<Type>;
}
