import { TurnlogError } from '#contracts';
import type { Message } from '#messages';
import type { Proposed } from '../events.js';
import type { ConversationState } from '../state/state.js';
import { instructionsTurn, type Turn } from '../state/transcript.js';
import { appendAfter, type MessagesCommand } from '../turns/append.js';
import { reviseTurn, type StoredMessages, type IsUnchanged } from '../turns/edit.js';
import { expectHistoryRevision, HistoryChange } from '../turns/history-change.js';
import { Aligner, type Alignment, type TurnPair, type SentTurn } from './alignment.js';
import type { HiddenVersions } from './hidden-versions.js';
import { withStoredChunks } from './resent-chunks.js';
import { ResentCopies } from './resent-copies.js';
import { UiResend } from './ui-resend.js';

export interface ResendCommand extends MessagesCommand {
  /** The history ends with these messages, so the stored turns after them are retracted. */
  readonly regenerate?: boolean;
  /** How many messages one request may hold. */
  readonly maxMessages: number;
}

/**
 * Records only the difference between the stored history and the one that a chat UI sends again. `Aligner` pairs
 * the resent turns with stored ones, `ResentCopies` keeps redacted text from coming back, and each pair is an edit.
 * `stored` must hold the UI copies too.
 */
export function resendHistory(
  state: ConversationState,
  command: ResendCommand,
  stored: StoredMessages,
  hidden: HiddenVersions,
): Proposed[] {
  expectHistoryRevision(state, command.expectedHistoryRevision);
  const firstOther = command.messages.findIndex((sent) => sent.message.role !== 'system');
  const instructions = firstOther < 0 ? command.messages : command.messages.slice(0, firstOther);
  // A caller who names the history revision has seen all that is stored, so what it leaves out is meant to go.
  const namesRevision = command.expectedHistoryRevision !== undefined;
  const ui = new UiResend(state, command.messages.slice(instructions.length), stored, hidden);
  hidden.noteResent(ui.messages.map(({ message }) => message));
  const aligned = new Aligner(state, stored, hidden, {
    messages: ui.messages,
    namedTurns: ui.namedTurns,
    keepsSupportingItems: !namesRevision,
  }).align();
  const alignment = {
    ...aligned,
    pairs: aligned.pairs.map((pair) => withStoredChunks(pair, stored, hidden)),
    added: aligned.added.map((sent) => ui.asSent(sent)),
  };
  const { pairs, skipped, afterLastPair, added } = alignment;
  const storedInstructions = state.transcript.get(instructionsTurn);
  const copies = new ResentCopies(state, stored, hidden, {
    ...alignment,
    instructions: storedInstructions ? [{ stored: storedInstructions, sent: instructions }] : [],
  });

  const change = new HistoryChange(state);
  const unchangedIn = (turn: Turn | undefined): IsUnchanged => {
    return (entry, sent) => turn !== undefined && copies.isStored(turn, entry, sent);
  };
  const revise = (number: number, sent: SentTurn): void => {
    const turn = state.transcript.get(number);
    reviseTurn(change, number, copies.masked(sent, turn), { stored, unchanged: unchangedIn(turn) });
  };
  const isPartOfStored = (pair: TurnPair): boolean => isSubsequence(pair, unchangedIn(pair.stored));
  const uiCopiesFor = (pair: TurnPair): Proposed[] =>
    ui.copiesFor(pair, () => copies.masked(pair.sent, pair.stored), unchangedIn(pair.stored));
  const isWhole = ({ stored: turn, sent }: TurnPair): boolean => sent.length === turn.messages.length;

  const mayBeStale = !namesRevision && !(command.regenerate && pairs.length > 0);
  const isStale = mayBeStale && stopsEarly(alignment) && pairs.every(isPartOfStored);
  if (isStale && pairs.length > 0 && afterLastPair.length > 0) return [];
  if (instructions.length > 0) revise(instructionsTurn, instructions);
  if (isStale) return [...change.finish(), ...pairs.filter(isWhole).flatMap(uiCopiesFor)];
  if (!namesRevision && !alignment.hasMatch) refuseIfSplit(state, command);

  const last = pairs.at(-1);
  const lastTurn = last?.stored.turn ?? instructionsTurn;
  if (afterLastPair.length > 0) change.rewind(lastTurn, state.transcript.get(lastTurn)?.messages.length ?? 0);
  if (namesRevision) for (const turn of skipped) if (turn.tokens > 0) change.shorten(turn.turn, 0);
  const uiCopies: Proposed[] = [];
  for (const pair of pairs) {
    // An older turn that comes back shorter has had its tool traffic pruned by the client, not been edited.
    const isPruned = !namesRevision && pair !== last && isPartOfStored(pair);
    if (!isPruned) revise(pair.stored.turn, keepingCutOff(pair, stored));
    if (!isPruned || isWhole(pair)) uiCopies.push(...uiCopiesFor(pair));
  }
  appendAfter(
    change,
    lastTurn,
    added.flatMap((sent) => copies.masked(sent)),
  );
  return [...change.finish(), ...uiCopies];
}

/** A stale tab sends a history that stops early. One that lacks just the last reply is a regenerate instead. */
function stopsEarly({ pairs, afterLastPair, added }: Alignment): boolean {
  const last = pairs.at(-1);
  const awaitsReply = last !== undefined && last.sent.at(-1)?.message.role !== 'assistant';
  return added.length === 0 && (afterLastPair.length > 0 || !awaitsReply);
}

/** The second half of a history that was split to fit the limit would read as an edit that replaces the first. */
function refuseIfSplit({ transcript }: ConversationState, { messages, maxMessages }: ResendCommand): void {
  let total = messages.length;
  for (const turn of transcript.standing(instructionsTurn)) total += turn.messages.length;
  if (total <= maxMessages || transcript.standing().next().done) return;
  const detail =
    'messages: none of them is stored, so they would replace the whole history. To add to it, append them, or ' +
    'begin with a user message that is stored. To replace it, send expectedHistoryRevision.';
  throw new TurnlogError('revision_conflict', detail, { path: 'messages' });
}

/** A client that stopped reading holds less of a reply than was stored. Its shorter copy stays marked as cut off. */
function keepingCutOff({ stored: turn, sent }: TurnPair, stored: StoredMessages): SentTurn {
  const textOf = ({ passages }: Message): string => passages.map(({ text }) => text).join('');
  return sent.map((resent, index) => {
    const entry = turn.messages[index];
    if (entry?.finish === undefined || entry.finish === 'complete') return resent;
    const before = stored.get(entry.revision);
    if (before?.role !== resent.message.role) return resent;
    return textOf(before).startsWith(textOf(resent.message)) ? { finish: entry.finish, ...resent } : resent;
  });
}

function isSubsequence({ stored, sent }: TurnPair, matches: IsUnchanged): boolean {
  let found = 0;
  for (const entry of stored.messages) {
    const message = sent[found]?.message;
    if (message && matches(entry, message)) found += 1;
  }
  return found === sent.length;
}
