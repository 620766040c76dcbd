import { continueUiMessage, isUi, type Message, toUiMessage, uiIdOf, withUiId } from '#messages';
import { publicId } from '../ids.js';
import type { ConversationState } from '../state/state.js';
import { hasOpenCall, narrowTurn, type Turn } from '../state/transcript.js';
import type { StoredMessages } from '../turns/edit.js';
import { isCurrentCopy, uiCopiesOf } from './ui-copies.js';

/** A UI message that stands for a turn's messages from the index `start` up to `end`. */
export interface Shown {
  readonly ui: Message;
  readonly start: number;
  readonly end: number;
}

/** A UI message as an app saved it: a copy, or a message that was appended in that shape. */
export interface Saved extends Shown {
  readonly revision: number;
  readonly isCurrent: boolean;
}

export function isReplyRole({ role }: { readonly role: string }): boolean {
  return role === 'assistant' || role === 'tool';
}

/** By `start`. `stored` must hold the turn's UI copies too. */
export function savedIn(state: ConversationState, turn: Turn, stored: StoredMessages): Map<number, Saved> {
  const saved = new Map<number, Saved>();
  for (const [start, { revision }] of turn.messages.entries()) {
    const ui = stored.get(revision);
    if (ui && isUi(ui)) saved.set(start, { ui, start, end: start + 1, revision, isCurrent: true });
  }
  for (const copy of uiCopiesOf(state, turn)) {
    const [ui, isCurrent] = [stored.get(copy.revision), isCurrentCopy(turn, copy)];
    if (ui && (isCurrent || !saved.has(copy.start))) saved.set(copy.start, { ...copy, ui, isCurrent });
  }
  return saved;
}

/**
 * A turn as UI messages. Where the app saved one, that is the message, with any steps that the model has added since.
 * Others are made from the stored messages, and have the id of the first, or of the outdated copy that they replace.
 */
export function shownIn(state: ConversationState, turn: Turn, stored: StoredMessages): Shown[] {
  const { messages: entries } = turn;
  const saved = savedIn(state, turn, stored);
  const read = (start: number, end: number): Message[] =>
    entries.slice(start, end).flatMap(({ revision }) => stored.get(revision) ?? []);
  const idsOf = (start: number, end: number): number[] =>
    entries.slice(start, end).flatMap(({ revision, messageId }) => (stored.has(revision) ? messageId : []));
  const endOfReply = (from: number): number => {
    let end = from;
    while (end < entries.length && isReplyRole(entries[end]!) && !saved.has(end)) end += 1;
    return end;
  };

  const shown: Shown[] = [];
  for (let start = 0; start < entries.length; start = Math.max(start + 1, shown.at(-1)?.end ?? 0)) {
    const entry = entries[start]!;
    if (!stored.has(entry.revision)) continue;
    const own = saved.get(start);
    const ownId = own && uiIdOf(own.ui);
    const id = ownId || publicId(state, 'message', entry.messageId);
    if (own?.isCurrent) {
      const goesOn =
        entries[own.end - 1]!.role === 'tool' || hasOpenCall(narrowTurn(turn, entries.slice(start, own.end)));
      const end = goesOn ? endOfReply(own.end) : own.end;
      const ui = continueUiMessage(own.ui, {
        shows: read(start, own.end),
        later: read(own.end, end),
        laterIds: idsOf(own.end, end),
      });
      shown.push({ ui: ownId ? ui : withUiId(ui, id), start, end });
    } else {
      const end = isReplyRole(entry) ? endOfReply(start + 1) : start + 1;
      shown.push({ ui: toUiMessage(id, read(start, end), idsOf(start, end)), start, end });
    }
  }
  return shown;
}
