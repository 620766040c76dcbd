import { hasSameJson, isUi, marksIn, mayQuote, type Message } from '#messages';
import type { Proposed, Recorded } from '../events.js';
import type { UiCopy } from '../state/records.js';
import type { ConversationState } from '../state/state.js';
import type { Turn } from '../state/transcript.js';
import type { StoredMessages } from '../turns/edit.js';

// A UI message of the AI SDK holds a whole reply, with ids, metadata and data that no model reads. The transcript holds
// each step as the model wrote it, with its receipt. Neither can be made from the other, so a turn keeps both.

export function onUiCopySaved(state: ConversationState, { revision, data }: Recorded<'UiCopySaved'>): void {
  const saved = { revision, start: data.start, end: data.start + data.count };
  const others = (state.uiCopies.get(data.turn) ?? []).filter((copy) => !overlap(copy, saved));
  state.uiCopies.set(data.turn, [...others, saved], revision);
  state.transcript.addCopy(data.turn, revision);
}

function overlap(a: Omit<UiCopy, 'revision'>, b: Omit<UiCopy, 'revision'>): boolean {
  return a.start < b.end && b.start < a.end;
}

/** The turn's readable copies whose first message still stands. */
export function uiCopiesOf({ uiCopies, erasures }: ConversationState, { turn, messages }: Turn): UiCopy[] {
  return (uiCopies.get(turn) ?? []).filter(
    ({ revision, start }) =>
      (messages[start]?.messageId ?? Infinity) < revision && erasures.holderOf(revision) !== undefined,
  );
}

/** A copy is outdated once one of its messages is edited or retracted. */
export function isCurrentCopy({ messages }: Turn, { revision, start, end }: UiCopy): boolean {
  return end <= messages.length && messages.slice(start, end).every((entry) => entry.revision < revision);
}

export function currentUiCopiesOf(state: ConversationState, turn: Turn): UiCopy[] {
  return uiCopiesOf(state, turn).filter((copy) => isCurrentCopy(turn, copy));
}

/** A UI message for some messages of a turn. */
export interface CopyToSave {
  readonly ui: Message;
  readonly start: number;
  /** Those messages, as they are once the command is recorded. One that is erased is undefined. */
  readonly messages: readonly (Message | undefined)[];
  /** Whether the command edits or adds any of them. */
  readonly isChanged: boolean;
}

/** Records the UI message, unless the turn shows it already or it may hold text that was redacted. */
export function saveUiCopy(
  state: ConversationState,
  turn: Turn,
  save: CopyToSave,
  stored: StoredMessages,
): Proposed[] {
  const { ui, start, messages, isChanged } = save;
  const range = { start, end: start + messages.length };
  const replaced = uiCopiesOf(state, turn).filter((copy) => overlap(copy, range));
  const current = isChanged ? undefined : replaced.find((copy) => isCurrentCopy(turn, copy));
  const [only] = messages.length === 1 ? messages : [];
  const isSameRange = current?.start === start && current.end === range.end;
  const shown = current ? isSameRange && stored.get(current.revision) : only && isUi(only) && only;
  if ((shown && hasSameJson(shown, ui)) || mayUndoErasure(state, turn, save, replaced, stored)) return [];
  const data = { turn: turn.turn, start, count: messages.length, format: ui.format };
  return [
    { type: 'UiCopySaved', data: { ...data, mayQuote: mayQuote(ui.json) || undefined }, content: ui.json },
  ];
}

/** A client that loaded the chat after a redaction has its marks. One with fewer marks may still have the text. */
function mayUndoErasure(
  { erasures }: ConversationState,
  turn: Turn,
  { ui, start, messages }: CopyToSave,
  replaced: readonly UiCopy[],
  stored: StoredMessages,
): boolean {
  if (erasures.isEmpty) return false;
  if (messages.includes(undefined)) return true;
  const marksOf = (list: readonly (Message | undefined)[]): number =>
    list.reduce((total, message) => total + (message ? marksIn(message) : 0), 0);
  // Signed reasoning is dropped whole, and leaves no mark.
  const isMasked = [...replaced, ...turn.messages.slice(start, start + messages.length)].some(
    ({ revision }) => erasures.isErasedOrMasked(revision),
  );
  const inCopies = marksOf(replaced.map(({ revision }) => stored.get(revision)));
  return marksIn(ui) < Math.max(Number(isMasked), inCopies, marksOf(messages));
}
