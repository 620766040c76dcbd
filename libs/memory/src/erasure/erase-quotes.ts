import {
  ascending,
  type ConversationState,
  type Erasure,
  publicId,
  type Summary,
  toRuns,
} from '#conversation';
import { maskMessageQuotes, restoreMessage } from '#messages';
import { isMessageEvent, type MessageEvent } from '../conversations/content.js';
import type { Conversation } from '../conversations/conversation.js';
import { copyOfMessage } from './masked-copy.js';
import { QuoteIndex } from './quote-index.js';
import { scanContents } from './scan-contents.js';

/** The public ids of every message that these turns have ever had. */
export function messageIdsOf(state: ConversationState, turns: readonly number[]): string[] {
  return [...new Set(turns)]
    .flatMap((turn) => state.transcript.get(turn) ?? [])
    .flatMap(({ messages, superseded = [] }) => [
      ...messages.map(({ messageId }) => messageId),
      ...superseded,
    ])
    .map((revision) => publicId(state, 'message', revision));
}

function summaryIdsOf(state: ConversationState, summaries: readonly Summary[]): string[] {
  return state.summaries
    .withDependents(summaries.map(({ summaryId }) => summaryId))
    .map(({ summaryId }) => publicId(state, 'summary', summaryId));
}

function messageIdOf(state: ConversationState, event: MessageEvent): string {
  return publicId(state, 'message', event.type === 'MessageEdited' ? event.data.messageId : event.revision);
}

/**
 * Extends an erasure to the results of the memory tools that quote its summaries, its pins or these messages.
 * A message that held such a quote may have been summarized or quoted in turn, so this repeats until nothing is left.
 */
export async function withQuotes(
  conversation: Conversation,
  erasure: Erasure,
  {
    messageIds = [],
    keepSummaries = false,
  }: { messageIds?: readonly string[]; keepSummaries?: boolean } = {},
): Promise<Erasure> {
  const { state } = conversation;
  const index = await QuoteIndex.of(conversation);
  const erasedTurns = new Set(erasure.turns?.map(({ turn }) => turn));
  const copies = new Map(erasure.copies?.map((copy) => [copy.of, copy]));
  const erasedIds = new Set<string>();
  let { summaries } = erasure;
  let newIds = [
    ...messageIds,
    ...summaryIdsOf(state, summaries),
    ...(erasure.revisions ?? []).map((revision) => publicId(state, 'pin', revision)),
  ];
  while (newIds.length > 0) {
    for (const id of newIds) erasedIds.add(id);
    const changed: MessageEvent[] = [];
    for await (const { event, json } of scanContents(
      conversation,
      ascending(index.revisionsQuoting(newIds)),
    )) {
      if (!isMessageEvent(event) || erasedTurns.has(event.data.turn)) continue;
      const message = restoreMessage(event.data.format, copies.get(event.revision)?.content ?? json);
      const masked = maskMessageQuotes(message, erasedIds);
      if (!masked) continue;
      copies.set(event.revision, await copyOfMessage(event, masked));
      changed.push(event);
    }
    const stale = keepSummaries ? [] : state.summaries.reading(toRuns(changed.map(({ data }) => data.turn)));
    summaries = [...summaries, ...stale];
    const reached = [...changed.map((event) => messageIdOf(state, event)), ...summaryIdsOf(state, stale)];
    newIds = reached.filter((id) => !erasedIds.has(id));
  }
  return { ...erasure, summaries, copies: [...copies.values()] };
}
