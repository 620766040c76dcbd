import { Injectable } from '@nestjs/common';
import { type ConversationState, type MessageEntry, publicId } from '#conversation';
import { itemIdOf, type Message } from '#messages';
import { giveWay } from '#pacing';
import { type Addressed, batchesOf, Conversations, isMessageEvent } from '../core/index.js';

/** An id is nearly always that of a recent reply, so a search reads only so many messages at a time. */
const messagesPerRead = 128;

/** Where the messages with one source id are, or last were. */
export interface ReplyPlace {
  readonly turn: number;
  readonly firstMessageId: string;
  readonly lastMessageId: string;
  /** Set if they have been retracted or edited since: a revision at which the history ended with them. */
  readonly stoodAtRevision?: number;
}

export interface FoundItems {
  readonly byId: ReadonlyMap<string, Message>;
  /** Whether an item that was not found may have been erased. */
  readonly hasErasures: boolean;
}

/** Finds replies by the ids that their provider gave them. The caller must be known to have the scope `read`. */
@Injectable()
export class ReplyFinder {
  constructor(private readonly conversations: Conversations) {}

  async bySourceId(call: Addressed, sourceId: string): Promise<ReplyPlace | undefined> {
    const conversation = await this.conversations.get(call);
    const { state } = conversation;
    const placeOf = (turn: number, first: number, last: number): ReplyPlace => ({
      turn,
      firstMessageId: publicId(state, 'message', first),
      lastMessageId: publicId(state, 'message', last),
    });
    const isSought = (entry: MessageEntry): boolean => entry.sourceId === sourceId;
    for (const { turn, messages } of state.transcript.standingBackFrom(Infinity)) {
      let last = messages.findLastIndex(isSought);
      if (last < 0) continue;
      let first = last;
      while (first > 0 && isSought(messages[first - 1]!)) first--;
      // An item that has been edited has lost its source id, but is still part of the reply.
      while (messages[last + 1]?.role === 'assistant' && messages[last + 1]!.sourceId === undefined) last++;
      return placeOf(turn, messages[first]!.messageId, messages[last]!.messageId);
    }
    for await (const content of conversation.contents.scan(supersededNewestFirst(state))) {
      if (!content || !isMessageEvent(content.event) || content.event.data.sourceId !== sourceId) continue;
      const { turn, entry } = content.asMessage;
      return { ...placeOf(turn, entry.messageId, entry.messageId), stoodAtRevision: entry.revision };
    }
    return undefined;
  }

  /** The messages that have these item ids, also among retracted ones, since a client can return to an old branch. */
  async byItemIds(call: Addressed, itemIds: ReadonlySet<string>): Promise<FoundItems> {
    const { state, contents } = await this.conversations.get(call);
    const byId = new Map<string, Message>();
    for (const revisions of batchesOf(revisionsNewestFirst(state), messagesPerRead)) {
      const read = await contents.read(revisions);
      for (const revision of revisions) {
        const message = read.get(revision)?.asMessage.message;
        const id = message && itemIdOf(message);
        if (message && id !== undefined && itemIds.has(id) && !byId.has(id)) byId.set(id, message);
      }
      if (byId.size === itemIds.size) break;
      await giveWay();
    }
    return { byId, hasErasures: !state.erasures.isEmpty };
  }
}

/** Those of the messages that stand, and then those of all other versions. */
function* revisionsNewestFirst(state: ConversationState): Generator<number> {
  // The history may change while the caller reads, so the turns are listed first.
  for (const { messages } of Array.from(state.transcript.standingBackFrom(Infinity)))
    yield* messages.map(({ revision }) => revision).reverse();
  yield* supersededNewestFirst(state);
}

function supersededNewestFirst({ transcript }: ConversationState): number[] {
  return Array.from(transcript.numbered())
    .flatMap(({ superseded = [] }) => superseded)
    .sort((a, b) => b - a);
}
