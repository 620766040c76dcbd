import { ascending, pastReadersOf, publicId, remarksOn, toRuns, versionsOf } from '#conversation';
import type { ConversationState, Erasure, Runs, Summary } from '#conversation';
import { maskMessageQuotes, restoreMessage } from '#messages';
import { type Conversation, holdsMessage } from '../core/index.js';
import { type QuoteIndex, type Quoter, quoterOf } from './quote-index.js';
import { copyOfMessage, scanContents } from './scan-contents.js';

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

/** The summaries over these turns that have lost a revision. One that was first made after an erasure is clean. */
function erasedSummaryIdsOf(state: ConversationState, turns: Runs): string[] {
  const { summaries, erasures } = state;
  return summaries
    .withDependents(summaries.thatRead(turns).map(({ summaryId }) => summaryId))
    .filter((summary) => versionsOf(summary).some(({ revision }) => erasures.isErasedOrMasked(revision)))
    .map(({ summaryId }) => publicId(state, 'summary', summaryId));
}

/** The ids of the messages, pins and summaries that went with these turns, in this call or an earlier one. */
export function idsErasedWith(state: ConversationState, turns: readonly number[]): string[] {
  const runs = toRuns(turns);
  return [
    ...messageIdsOf(state, turns),
    ...remarksOn(state, runs).map((revision) => publicId(state, 'pin', revision)),
    ...erasedSummaryIdsOf(state, runs),
  ];
}

/** The ids of these messages, whose quotes are masked, and of the summaries that went with those. */
export function idsMaskedWith(state: ConversationState, quoters: readonly Quoter[]): string[] {
  return [
    ...quoters.map(({ messageId }) => publicId(state, 'message', messageId)),
    ...erasedSummaryIdsOf(state, toRuns(quoters.map(({ turn }) => turn))),
  ];
}

/**
 * Extends an erasure to the results of the memory tools that quote its summaries, its pins or these `ids`.
 * A message that held such a quote may itself have been summarized or quoted, so this repeats until nothing is left.
 */
export async function withQuotes(
  conversation: Conversation,
  erasure: Erasure,
  {
    index,
    ids = [],
    keepSummaries = false,
  }: { index: QuoteIndex; ids?: readonly string[]; keepSummaries?: boolean },
): Promise<Erasure> {
  const { state } = conversation;
  const erasedTurns = new Set(erasure.turns?.map(({ turn }) => turn));
  const copies = new Map(erasure.copies?.map((copy) => [copy.of, copy]));
  const erasedIds = new Set<string>();
  let { summaries } = erasure;
  let newIds = [
    ...ids,
    ...summaryIdsOf(state, summaries),
    ...(erasure.revisions ?? []).map((revision) => publicId(state, 'pin', revision)),
  ];
  while (newIds.length > 0) {
    for (const id of index.withOriginals(newIds)) erasedIds.add(id);
    const changed: Quoter[] = [];
    const revisions = ascending(index.quoting(newIds).map(({ revision }) => revision));
    for await (const { event, json } of scanContents(conversation, revisions)) {
      if (!holdsMessage(event) || erasedTurns.has(event.data.turn)) continue;
      const message = restoreMessage(event.data.format, copies.get(event.revision)?.content ?? json);
      const masked = maskMessageQuotes(message, erasedIds);
      if (!masked) continue;
      copies.set(event.revision, await copyOfMessage(event, masked));
      changed.push(quoterOf(event));
    }
    const stale = keepSummaries ? [] : pastReadersOf(state, changed);
    summaries = [...summaries, ...stale];
    const reached = [
      ...changed.map(({ messageId }) => publicId(state, 'message', messageId)),
      ...summaryIdsOf(state, stale),
    ];
    newIds = reached.filter((id) => !erasedIds.has(id));
  }
  return { ...erasure, summaries, copies: [...copies.values()] };
}
