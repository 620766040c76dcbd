import { Injectable } from '@nestjs/common';
import { EventBus } from '@nestjs/cqrs';
import { hasErrorCode } from '#contracts';
import {
  type EventType,
  isConversation,
  type Proposed,
  type Recorded,
  startConversation,
} from '#conversation';
import { type ConversationStreams, StreamConflict } from '#store';
import { conversationNotFound } from '../log/errors.js';
import { decodeEvent, encodeEvents } from '../log/event-codec.js';
import { Locks } from '../log/locks.js';
import { retryingConflicts } from '../log/retry-conflicts.js';
import { Ports } from '../ports/ports.js';
import type { Conversation } from './conversation.js';
import { type Addressed, Conversations } from './conversations.js';
import { type Idempotent, IdempotentRequest, keyReused } from './idempotency.js';
import { conversationIdOf, textSchemas } from './texts.js';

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

/**
 * Published after each commit of this instance, without the events' text. A crash can lose it, and other instances
 * never see it. So it may hurry or count things, but whatever must happen follows the log, as a projection.
 */
export class EventsCommitted {
  constructor(
    readonly streams: ConversationStreams,
    readonly events: readonly Recorded[],
    /** Only with `namesCommits`, and never for the log of a user's memories or of a sweep. */
    readonly conversationId?: string,
  ) {}
}

/** The one way into a conversation's log: load, decide, append. */
@Injectable()
export class Commits {
  private readonly locks = new Locks();

  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly events: EventBus,
  ) {}

  /** For a conversation that must exist. */
  async change(call: Addressed, change: Change): Promise<Committed> {
    const conversation = await this.conversations.get(call);
    return { conversation, events: await this.commit(conversation, call.caller.actor, change) };
  }

  /** The first write creates the conversation. */
  async write(call: Addressed, change: Change): Promise<Committed> {
    const { conversationId } = call.request;
    return this.start(await this.conversations.open(call), call.caller.actor, { conversationId }, change);
  }

  /** The same for the log of a user's memories, or of a sweep. If it is deleted meanwhile, the write begins a new one. */
  async writeLog(
    { tenant, actor }: Addressed['caller'],
    { id, owner }: { id: string; owner: 'user' | 'sweep' },
    change: Change,
  ): Promise<Committed> {
    const kind = owner === 'user' ? ({ isUserLog: true } as const) : ({ isSweep: true } as const);
    for (;;) {
      const log = await this.conversations.openLog({ tenant, id, owner });
      try {
        return await this.start(log, actor, { conversationId: id, ...kind }, change);
      } catch (error) {
        // After any other error the write may have been stored, and must stay erased with its log.
        if (!hasErrorCode(error, 'not_found') || !log.state.head.deleted) throw error;
      }
    }
  }

  private async start(
    conversation: Conversation,
    actor: string,
    started: { conversationId: string; isUserLog?: true; isSweep?: true },
    { decide, idempotent }: Change,
  ): Promise<Committed> {
    const events = await this.commit(conversation, actor, {
      idempotent,
      decide: async () => {
        if (conversation.exists) return decide(conversation);
        const tag = newTag(this.ports);
        return [startConversation({ ...started, tag }), ...(await decide(conversation))];
      },
    });
    return { conversation, events };
  }

  /** The conversation is up to date when it is given, so only a lost race makes it read the log again. */
  commit(conversation: Conversation, actor: string, change: Change): Promise<Recorded[]> {
    let attempts = 0;
    return this.locks.run(conversation.streams.events.id, () =>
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
    const request = change.idempotent && new IdempotentRequest(conversation, change.idempotent);
    const repeated = await request?.earlierEvents(clock.now());
    if (repeated) return repeated;

    let proposed: Proposed[];
    try {
      proposed = await change.decide(conversation);
    } finally {
      expectAt(conversation, tip.revision);
    }
    if (proposed.length === 0) return [];

    // Read first, since these events may be the ones that erase it.
    const conversationId = this.ports.namesCommits ? await idOf(conversation, proposed) : undefined;
    const mark = request && ((keys: readonly Buffer[]) => request.mark(keys, proposed.length));
    const encoded = await encodeEvents(tip, proposed, { actor, now: clock.now(), randomBytes, mark });
    // Decoding first keeps out of the log what could not be read back.
    const events = encoded.map(decodeEvent);
    await store.log.append(conversation.streams.events, tip.revision, encoded);
    conversation.apply(encoded, events);
    conversation.contents.keepAppended(encoded, events);
    this.events.publish(new EventsCommitted(conversation.streams, events, conversationId));
    return events;
  }
}

async function idOf(conversation: Conversation, [first]: readonly Proposed[]): Promise<string | undefined> {
  if (first?.type !== 'ConversationStarted')
    return isConversation(conversation.state) ? conversationIdOf(conversation) : undefined;
  return first.data.isUserLog || first.data.isSweep
    ? undefined
    : textSchemas.started.parse(JSON.parse(first.content!)).conversationId;
}

/** The tag is part of ids that prompts hold. Any twelve digits take four tokens, so it never changes what fits. */
export function newTag({ randomBytes }: Ports): string {
  return String(randomBytes(6).readUIntBE(0, 6) % 1e12).padStart(12, '0');
}

/** A reader can bring in another instance's events while a decision awaits its text. That voids it, even a refusal. */
function expectAt({ state }: Conversation, revision: number): void {
  if (state.head.revision !== revision)
    throw new StreamConflict('The conversation changed during a decision.');
}

/** The event that a command always records. It is absent only if the idempotency key of an erased request was reused. */
export function eventOf<Type extends EventType>(events: readonly Recorded[], type: Type): Recorded<Type> {
  const event = events.find((candidate) => candidate.type === type);
  if (!event) throw keyReused();
  return event as Recorded<Type>;
}
