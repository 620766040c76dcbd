import { instructionsTurn, type Recorded } from '#conversation';
import { giveWay } from '#pacing';
import type { Indexed } from '#recall';
import { pageBytes } from '#store';
import { type Content, type Conversation, isMessageEvent } from '../core/index.js';

/** A batch bounds the text that is open at once, and how long the event loop is held. */
const batchLimits = { messages: 32, tokens: 8_000, bytes: pageBytes };

export interface Indexable extends Indexed {
  readonly content: Content;
}

/** Whether the message's text has been neither erased nor masked since it was indexed. */
export function isUnerased({ state }: Conversation, revision: number, holder: number): boolean {
  return state.erasures.holderOf(revision) === holder;
}

/** The store refuses an index of text that has since been erased. If the log has grown, a retry may succeed. */
export async function hasEventsAfter(conversation: Conversation, revision: number): Promise<boolean> {
  await conversation.catchUp();
  return conversation.state.head.revision > revision;
}

/** The messages whose text the events hold. A masked copy is indexed at its own event, whose key seals it. */
export async function* messagesIn(
  conversation: Conversation,
  events: readonly Recorded[],
): AsyncGenerator<Indexable[]> {
  const messages = events.flatMap((event) => {
    if (!isMessageEvent(event) && event.type !== 'ContentMasked') return [];
    const { turn = instructionsTurn, tokens = 0 } = event.data;
    const revision = event.type === 'ContentMasked' ? event.data.of : event.revision;
    if (turn === instructionsTurn || !isUnerased(conversation, revision, event.revision)) return [];
    return { revision, holder: event.revision, turn, tokens };
  });

  let batch: Indexable[] = [];
  let [index, batchTokens, batchBytes] = [0, 0, 0];
  for await (const content of conversation.contents.scan(messages.map(({ revision }) => revision))) {
    const { tokens, ...message } = messages[index++]!;
    // A masked copy that names a turn may be of a UI copy.
    if (content?.holder.revision !== message.holder || !isMessageEvent(content.event)) continue;
    batch.push({ ...message, content });
    batchTokens += tokens;
    batchBytes += content.json.length;
    const isFull =
      batch.length === batchLimits.messages ||
      batchTokens >= batchLimits.tokens ||
      batchBytes >= batchLimits.bytes;
    if (!isFull || index === messages.length) continue;
    yield batch;
    await giveWay();
    [batch, batchTokens, batchBytes] = [[], 0, 0];
  }
  if (batch.length > 0) yield batch;
}

/** The versions of messages that the events edited or retracted. None ever comes back. */
export function supersededBy({ state: { transcript } }: Conversation, events: readonly Recorded[]): number[] {
  const retired = new Set<number>();
  for (const { type, data } of events) {
    if (type !== 'MessageEdited' && type !== 'TurnShortened' && type !== 'HistoryRewound') continue;
    for (const turn of transcript.numbered(data.turn, type === 'HistoryRewound' ? Infinity : data.turn)) {
      // Turn numbers are never reused, so a later turn that has messages came after the rewind.
      if (turn.turn > data.turn && turn.messages.length > 0) break;
      for (const revision of turn.superseded ?? []) retired.add(revision);
    }
  }
  return [...retired];
}
