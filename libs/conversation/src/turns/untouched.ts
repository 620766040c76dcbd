import type { Format } from '#contracts';
import { canonicalText, convertMessages, exchangesOf, type Message, pairAlike } from '#messages';
import { addTo } from '../multimap.js';
import type { NewMessage } from './history-change.js';

interface Stored {
  readonly message: Message;
  readonly messageId: number;
}

/** For each stored message, the ways that a caller may have seen it, each as a list of messages. */
type Forms = string[][][];

/**
 * An edit holds the whole turn, in the format that the caller read it in. Converting to that format loses signed
 * reasoning, and can split a message or hide it. This puts back each stored message that the edit did not change.
 */
export function withUntouchedRestored(
  before: readonly Stored[],
  edited: readonly NewMessage[],
): readonly NewMessage[] {
  const formats = new Set(edited.map(({ message }) => message.format));
  const [format] = formats;
  const stored = before.map(({ message }) => message);
  const forms: Forms = stored.map((message) => [[keyOf(message.format, message.json)]]);
  if (!format || formats.size > 1) return restore(stored, forms, edited);
  const converted = convertMessages(
    stored,
    format,
    before.map(({ messageId }) => messageId),
  );
  for (const [index, pieces] of converted.entries())
    forms[index]!.push(pieces.map((json) => keyOf(format, json)));

  // A call that pairs by name cannot be answered by id, nor the reverse. If either is changed, both stay as sent.
  const restored = restore(stored, forms, edited);
  const kept = new Set(restored.map(({ message }) => message));
  const isChangedHalf = ({ message }: { message: Message }): boolean =>
    !pairAlike(message.format, format) &&
    message.calls.length + message.results.length > 0 &&
    !kept.has(message);
  const split = exchangesOf(stored.map((message, index) => ({ message, index }))).filter((exchange) =>
    exchange.some(isChangedHalf),
  );
  for (const { index } of split.flat()) forms[index]!.pop();
  return split.length === 0 ? restored : restore(stored, forms, edited);
}

function restore(stored: readonly Message[], forms: Forms, edited: readonly NewMessage[]): NewMessage[] {
  const isInvisible = (index: number): boolean => forms[index]?.some(({ length }) => length === 0) ?? false;
  const byFirstPiece = new Map<string, number[]>();
  for (const [index, seenAs] of forms.entries()) {
    for (const [first] of seenAs) if (first !== undefined) addTo(byFirstPiece, first, index);
  }
  const sentKeys = edited.map(({ message }) => keyOf(message.format, message.json));
  const restored: NewMessage[] = [];
  let next = 0;
  for (let sentIndex = 0; sentIndex < edited.length;) {
    const sent = edited[sentIndex]!;
    const index = byFirstPiece.get(sentKeys[sentIndex]!)?.find((candidate) => candidate >= next);
    const pieces = forms[index ?? -1]?.find(
      (form) => form.length > 0 && form.every((piece, offset) => piece === sentKeys[sentIndex + offset]),
    );
    sentIndex += pieces?.length ?? 1;
    if (index === undefined || !pieces) {
      restored.push(sent);
      continue;
    }
    // A message that the caller could not see, such as a reasoning item, belongs to the one after it.
    let first = index;
    while (first > next && isInvisible(first - 1)) first--;
    for (const message of stored.slice(first, index + 1)) restored.push({ ...sent, message });
    next = index + 1;
  }
  return restored;
}

function keyOf(format: Format, json: string): string {
  return `${format} ${canonicalText(json)}`;
}
