import type { Recorded } from '../events.js';
import type { ConversationState } from '../state/state.js';

export function onConversationForked(
  { head, transcript, summaries }: ConversationState,
  { data, revision }: Recorded<'ConversationForked'>,
): void {
  head.fork = data;
  // A copied summary or pin may name a retracted turn, whose number must not be given out again.
  head.issuedTurn = Math.max(head.issuedTurn, data.ancestors.at(-1)!.turn);
  // A reply's thinking is bound to the source's prompt, whose ids the fork's does not have.
  if (transcript.get(head.latestTurn)?.messages.some(({ role }) => role === 'assistant'))
    head.amendedRevision = revision;
  for (const summary of summaries.getAll(data.summariesAhead ?? []))
    summaries.put({ ...summary, isAhead: true }, revision);
}

/** With its first message of its own, a fork gets as far as its source was when it made these summaries. */
export function releaseSummariesAhead({ head, summaries }: ConversationState, revision: number): void {
  if (!head.fork?.summariesAhead) return;
  const { summariesAhead, ...fork } = head.fork;
  for (const summary of summaries.getAll(summariesAhead))
    summaries.put({ ...summary, isAhead: false }, revision);
  head.fork = fork;
}
