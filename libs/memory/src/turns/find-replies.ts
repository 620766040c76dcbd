import { Injectable } from '@nestjs/common';
import { type ConversationState, type MessageEntry, messageIn, publicId, type Turn } from '#conversation';
import { itemIdOf, type Message } from '#messages';
import { giveWay } from '#pacing';
import { type Addressed, batchesOf, Conversations, isMessageEvent } from '../core/index.js';

/** An id is nearly always that of a recent reply, so a search reads only so many messages at a time. */
const messagesPerRead = 128;

export interface StandingReply {
  readonly turn: number;
  readonly firstMessageId: string;
  readonly lastMessageId: string;
}

export interface RetractedReply {
  readonly turn: number;
  /** A revision at which its turn ended with it. */
  readonly stoodAtRevision: number;
}

export type ReplyPlace = StandingReply | RetractedReply;

interface FoundItem {
  readonly message: Message;
  readonly turn: number;
  /** Undefined once it has been edited or retracted. */
  readonly messageId: string | undefined;
  /** Whether its turn has a reply now. */
  readonly isInAnsweredTurn: boolean;
}

export interface FoundItems {
  readonly byId: ReadonlyMap<string, FoundItem>;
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
    const isSought = (entry: MessageEntry): boolean => entry.sourceId === sourceId;
    for (const turn of state.transcript.standingBackFrom(Infinity)) {
      const last = turn.messages.findLastIndex(isSought);
      if (last >= 0) return placeAround(state, turn, last);
    }

    let retracted: ReplyPlace | undefined;
    for await (const content of conversation.contents.scan(supersededNewestFirst(state))) {
      if (content && !isMessageEvent(content.event)) continue;
      const version = content?.asMessage;
      if (!version || !isSought(version.entry)) {
        if (retracted) break;
        continue;
      }
      const turn = state.transcript.get(version.turn)!;
      const edited = turn.messages.findIndex(({ messageId }) => messageId === version.entry.messageId);
      if (turn.messages[edited]?.role === 'assistant') return placeAround(state, turn, edited);
      retracted ??= { turn: turn.turn, stoodAtRevision: version.entry.revision };
    }
    return retracted;
  }

  /** The messages that have these item ids, also among retracted ones, since a client can return to an old branch. */
  async byItemIds(call: Addressed, itemIds: ReadonlySet<string>): Promise<FoundItems> {
    const { state, contents } = await this.conversations.get(call);
    const byId = new Map<string, FoundItem>();
    for (const revisions of batchesOf(revisionsNewestFirst(state), messagesPerRead)) {
      const read = await contents.read(revisions);
      for (const revision of revisions) {
        const content = read.get(revision);
        const version = content && isMessageEvent(content.event) ? content.asMessage : undefined;
        const id = version && itemIdOf(version.message);
        if (!version || id === undefined || !itemIds.has(id) || byId.has(id)) continue;
        const { message, turn, entry } = version;
        const stored = state.transcript.get(turn)!;
        const stands = messageIn(stored, entry.messageId)?.revision === revision;
        byId.set(id, {
          message,
          turn,
          messageId: stands ? publicId(state, 'message', entry.messageId) : undefined,
          isInAnsweredTurn: stored.messages.findLastIndex(({ role }) => role === 'assistant') >= 0,
        });
      }
      if (byId.size === itemIds.size) break;
      await giveWay();
    }
    return { byId, hasErasures: !state.erasures.isEmpty };
  }
}

/** The reply that has the message at this index. An item that has been edited has no source id, but is still part of it. */
function placeAround(state: ConversationState, { turn, messages }: Turn, index: number): StandingReply {
  const { sourceId } = messages[index]!;
  const belongs = (entry: MessageEntry | undefined): boolean =>
    entry?.sourceId === undefined ? entry?.role === 'assistant' : entry.sourceId === sourceId;
  let [first, last] = [index, index];
  while (belongs(messages[first - 1])) first--;
  while (belongs(messages[last + 1])) last++;
  const idAt = (at: number): string => publicId(state, 'message', messages[at]!.messageId);
  return { turn, firstMessageId: idAt(first), lastMessageId: idAt(last) };
}

/** Those of the messages that stand, and then those of all other versions. */
function* revisionsNewestFirst(state: ConversationState): Generator<number> {
  // The history may change while the caller reads, so the turns are listed first.
  for (const { messages } of Array.from(state.transcript.standingBackFrom(Infinity)))
    yield* messages.map(({ revision }) => revision).reverse();
  yield* supersededNewestFirst(state);
}

/** UI copies are among them. */
function supersededNewestFirst({ transcript }: ConversationState): number[] {
  return Array.from(transcript.numbered())
    .flatMap(({ superseded = [] }) => superseded)
    .sort((a, b) => b - a);
}
