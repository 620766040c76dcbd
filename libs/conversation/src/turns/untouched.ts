import type { Format } from '#contracts';
import { canonicalText, convertMessages, type Message } from '#messages';
import type { NewMessage } from './history-change.js';

/**
 * An edit holds the whole turn, in the format that the caller read it in. Converting to that format loses signed
 * reasoning, and can split a message or hide it. This puts back each stored message that the edit left as it read.
 */
export function withUntouchedRestored(
  stored: readonly Message[],
  edited: readonly NewMessage[],
): readonly NewMessage[] {
  const formats = new Set(edited.map(({ message }) => message.format));
  const [format] = formats;
  const readings = stored.map((message) => [[spellingOf(message.format, message.json)]]);
  if (format && formats.size === 1) {
    for (const [index, pieces] of convertMessages(stored, format).entries())
      readings[index]!.push(pieces.map((json) => spellingOf(format, json)));
  }
  const isUnseen = (index: number): boolean => readings[index]?.some(({ length }) => length === 0) ?? false;
  const openedBy = new Map<string, number[]>();
  for (let index = stored.length - 1; index >= 0; index--) {
    for (const first of new Set(readings[index]!.flatMap((pieces) => pieces.slice(0, 1))))
      openedBy.set(first, [index, ...(openedBy.get(first) ?? [])]);
  }

  const spellings = edited.map(({ message }) => spellingOf(message.format, message.json));
  const restored: NewMessage[] = [];
  let next = 0;
  for (let place = 0; place < edited.length;) {
    const sent = edited[place]!;
    const index = openedBy.get(spellings[place]!)?.find((candidate) => candidate >= next);
    const pieces = readings[index ?? -1]?.find(
      (reading) =>
        reading.length > 0 && reading.every((piece, offset) => piece === spellings[place + offset]),
    );
    place += pieces?.length ?? 1;
    if (index === undefined || !pieces) {
      restored.push(sent);
      continue;
    }
    // A message that the caller could not see, such as a reasoning item, belongs to the one after it.
    let first = index;
    while (first > next && isUnseen(first - 1)) first--;
    for (const message of stored.slice(first, index + 1)) restored.push({ ...sent, message });
    next = index + 1;
  }
  return restored;
}

function spellingOf(format: Format, json: string): string {
  return `${format} ${canonicalText(json)}`;
}
