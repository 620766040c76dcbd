import { fieldPath, invalidField, TurnlogError } from '#contracts';
import { gistOf, type Message, textMessage } from '#messages';
import type { Proposed } from '../events.js';
import type { ConversationState } from '../state/state.js';
import { instructionsTurn, type MessageEntry, type Turn } from '../state/transcript.js';
import type { MessagesCommand } from './append.js';
import { callNotFound, expectHistoryRevision, HistoryChange, type NewMessage } from './history-change.js';
import { withUntouchedRestored } from './untouched.js';

/** The text of stored messages, by the revision of their entries. */
export type StoredMessages = ReadonlyMap<number, Message>;

export type IsUnchanged = (stored: MessageEntry, sent: Message) => boolean;

/** How `reviseTurn` compares: the stored text, and a test of whether a sent message is the one that an entry holds. */
export interface Comparison {
  readonly stored: StoredMessages;
  readonly unchanged: IsUnchanged;
}

export function findTurn(state: ConversationState, turn: number, path: string): Turn {
  const found = turn === instructionsTurn ? undefined : state.transcript.get(turn);
  if (found && found.messages.length > 0) return found;
  const why = found ? 'was retracted' : `does not exist; the latest is ${state.head.latestTurn}`;
  throw new TurnlogError('not_found', `${path}: turn ${turn} ${why}.`, { path });
}

/** A new version of one turn. Its unchanged messages stay as they are stored, and later turns stay. */
export function editTurn(
  state: ConversationState,
  command: MessagesCommand & { readonly turn: number },
  stored: StoredMessages,
): Proposed[] {
  const turn = findTurn(state, command.turn, 'turn');
  expectHistoryRevision(state, command.expectedHistoryRevision);
  expectOneTurn(turn, command.messages);
  const change = new HistoryChange(state);
  const before = turn.messages.flatMap(({ revision, messageId }) => {
    const message = stored.get(revision);
    return message ? { message, messageId } : [];
  });
  reviseTurn(change, turn.turn, withUntouchedRestored(before, command.messages), identicalTo(stored));
  return change.finish();
}

/** Instructions are a setting to the caller, so replacing them never causes a conflict for a writer of messages. */
export function replaceInstructions(
  state: ConversationState,
  text: string | null,
  stored: StoredMessages,
): Proposed[] {
  const change = new HistoryChange(state, { keepsHistoryRevision: true });
  const messages = text ? [{ message: textMessage('system', text), path: ['instructions'] }] : [];
  reviseTurn(change, instructionsTurn, messages, identicalTo(stored));
  return change.finish();
}

/** Records the difference between a stored turn and these messages, position by position. */
export function reviseTurn(
  change: HistoryChange,
  turn: number,
  messages: readonly NewMessage[],
  comparison: Comparison,
): void {
  const entries = change.state.transcript.get(turn)?.messages ?? [];
  change.shorten(turn, messages.length);
  const staying = new Set(
    entries.filter((entry, index) => messages[index] && comparison.unchanged(entry, messages[index].message)),
  );
  const asStored = keepingDetailsOfMoved(
    entries.filter((entry) => !staying.has(entry)),
    comparison,
  );
  for (const [index, sent] of messages.entries()) {
    const entry = entries[index];
    if (!entry) change.append(turn, asStored(sent));
    else if (!staying.has(entry)) change.edit(turn, entry, asStored(sent));
  }
}

/** A message that only moves within the turn is recorded as it was stored, with its time, model and receipt. */
function keepingDetailsOfMoved(
  replaced: readonly MessageEntry[],
  { stored, unchanged }: Comparison,
): (sent: NewMessage) => NewMessage {
  const keyOf = (message: Message): string =>
    [gistOf(message), ...message.calls, ...message.results].join(' ');
  const byKey = new Map<string, Set<MessageEntry>>();
  for (const entry of replaced) {
    const message = stored.get(entry.revision);
    if (message) byKey.set(keyOf(message), (byKey.get(keyOf(message)) ?? new Set()).add(entry));
  }
  return (sent) => {
    const candidates = byKey.size > 0 ? byKey.get(keyOf(sent.message)) : undefined;
    for (const entry of candidates ?? []) {
      if (!unchanged(entry, sent.message)) continue;
      candidates?.delete(entry);
      const { sentAt, finish, model, receipt, reasoningTokens, sourceId } = entry;
      const cutOff = finish === 'complete' ? undefined : finish;
      const message = stored.get(entry.revision) ?? sent.message;
      return { sentAt, finish: cutOff, model, receipt, reasoningTokens, sourceId, path: sent.path, message };
    }
    return sent;
  };
}

function identicalTo(stored: StoredMessages): Comparison {
  return {
    stored,
    unchanged: (entry, sent) =>
      entry.format === sent.format && stored.get(entry.revision)?.json === sent.json,
  };
}

function expectOneTurn(turn: Turn, messages: readonly NewMessage[]): void {
  const openingRoles = turn.messages[0]?.role === 'user' ? ['user'] : ['user', 'assistant'];
  const calls = new Set<string>();
  for (const [index, sent] of messages.entries()) {
    const { role, results } = sent.message;
    const path = fieldPath([...sent.path, 'role']);
    if (index === 0 && !openingRoles.includes(role)) {
      throw invalidField(path, 'a turn begins with its user message. Send the whole turn.');
    }
    if (index > 0 && role === 'user') {
      throw invalidField(path, 'a second user message would begin another turn. Edit one turn at a time.');
    }
    if (!results.every((callId) => calls.has(callId))) throw callNotFound(sent, 'not in this turn');
    for (const callId of sent.message.calls) calls.add(callId);
  }
}
