import type { Message } from '#messages';
import type { Proposed } from '../events.js';
import type { ConversationState } from '../state.js';
import { appendAfter, type MessagesCommand } from './append.js';
import { reviseTurn, type StoredMessages, type Unchanged } from './edit.js';
import { expectHistoryRevision, HistoryChange } from './history-change.js';
import type { MaskedVersions } from './masked-versions.js';
import { Aligner, type Alignment, type SentTurn } from './resend-alignment.js';
import { instructionsTurn, type Turn } from './transcript.js';

/** Records only the difference between the stored history and the one that a chat UI sends again. */
export function resendHistory(
  state: ConversationState,
  command: MessagesCommand,
  stored: StoredMessages,
  masked: MaskedVersions,
): Proposed[] {
  expectHistoryRevision(state, command.expectedHistoryRevision);
  const opening = command.messages.findIndex((sent) => sent.message.role !== 'system');
  const instructions = opening < 0 ? command.messages : command.messages.slice(0, opening);
  const aligner = new Aligner(state, stored, masked);
  const alignment = aligner.align(command.messages.slice(instructions.length));
  const { pairs, skipped, unreached, added } = alignment;
  const change = new HistoryChange(state);
  const revise = (turn: number, sent: SentTurn): void => {
    const entries = state.transcript.get(turn)?.messages ?? [];
    const safe = sent.map((resent, place) =>
      entries[place] && aligner.matches(entries[place], resent.message) ? resent : masked.mask(resent),
    );
    reviseTurn(change, turn, safe, aligner.matches);
  };

  const isCurrent = command.expectedHistoryRevision !== undefined;
  const isStale = !isCurrent && isOnlyAPart(alignment, aligner.matches);
  if (isStale && pairs.length > 0) return [];
  if (instructions.length > 0) revise(instructionsTurn, instructions);
  if (isStale) return change.finish();

  const last = pairs.at(-1);
  const lastTurn = last?.stored.turn ?? instructionsTurn;
  if (unreached.length > 0) change.rewind(lastTurn, state.transcript.get(lastTurn)?.messages.length ?? 0);
  if (isCurrent) for (const turn of skipped) if (turn.tokens > 0) change.shorten(turn.turn, 0);
  for (const { stored: turn, sent } of pairs) {
    // An older turn that comes back shorter has had its tool traffic pruned by the client, not been edited.
    const isPruned = !isCurrent && turn !== last?.stored && isSubsequence(sent, turn, aligner.matches);
    if (!isPruned) revise(turn.turn, stillCutOff(sent, turn, stored));
  }
  // A new turn that is like a standing one says the thing anew. Only a retracted turn can return here.
  const retracted = masked.ofTurns((turn) => state.transcript.get(turn)?.messages.length === 0);
  appendAfter(
    change,
    lastTurn,
    added.flat().map((sent) => retracted.mask(sent)),
  );
  return change.finish();
}

/**
 * A stale tab sends a history that stops early and says nothing new. One that lacks just the last reply is a
 * regenerate instead.
 */
function isOnlyAPart({ pairs, unreached, added }: Alignment, matches: Unchanged): boolean {
  if (added.length > 0 || !pairs.every(({ stored, sent }) => isSubsequence(sent, stored, matches)))
    return false;
  const last = pairs.at(-1);
  const awaitsReply = last !== undefined && last.sent.at(-1)?.message.role !== 'assistant';
  return unreached.length > 0 || !awaitsReply;
}

/** A client that stopped reading holds less of a reply than was stored. Its shorter copy is no more whole. */
function stillCutOff(sent: SentTurn, turn: Turn, stored: StoredMessages): SentTurn {
  const textOf = ({ passages }: Message): string => passages.map(({ text }) => text).join('');
  return sent.map((resent, place) => {
    const entry = turn.messages[place];
    if (entry?.finish === undefined || entry.finish === 'complete') return resent;
    const before = stored.get(entry.revision);
    if (before?.role !== resent.message.role) return resent;
    return textOf(before).startsWith(textOf(resent.message)) ? { finish: entry.finish, ...resent } : resent;
  });
}

function isSubsequence(sent: SentTurn, stored: Turn, matches: Unchanged): boolean {
  let found = 0;
  for (const entry of stored.messages) {
    const message = sent[found]?.message;
    if (message && matches(entry, message)) found += 1;
  }
  return found === sent.length;
}
