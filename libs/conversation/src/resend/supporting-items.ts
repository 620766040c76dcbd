import { formatTraits, isSupportingItem, type Message } from '#messages';
import { callDigest } from '../state/call-index.js';
import type { MessageEntry } from '../state/transcript.js';
import type { StoredMessages } from '../turns/edit.js';
import type { NewMessage } from '../turns/history-change.js';

/** `isSupportingItem` by the header alone, which outlasts an erasure. */
export function isSupportingEntry({ format, role, calls, chars }: MessageEntry): boolean {
  return formatTraits[format].messagesAreItems && role === 'assistant' && !calls && chars === 0;
}

export interface CompletedTurn {
  readonly sent: readonly NewMessage[];
  /** The erased entries for which `sent` has gained placeholders. */
  readonly erased: readonly MessageEntry[];
}

/**
 * Gives each resent reply the supporting items that are stored before it. Otherwise a client that drops or respells
 * its reasoning would edit the turn, and leave a stored item without the reasoning that its provider insists on.
 * The first `from` messages of the turn were not resent.
 */
export function withSupportingItems(
  { entries, sent, from }: { entries: readonly MessageEntry[]; sent: readonly NewMessage[]; from: number },
  stored: StoredMessages,
  matches: (entry: MessageEntry, sent: Message) => boolean,
): CompletedTurn {
  if (!entries.some(isSupportingEntry)) return { sent, erased: [] };
  const completed = sent.slice(0, from);
  const erased: MessageEntry[] = [];
  /** How many supporting items of the client's own are at the end of `completed`. */
  let ownCount = 0;
  let next = from;
  for (const resent of sent.slice(from)) {
    if (isSupportingItem(resent.message)) {
      ownCount += 1;
      completed.push(resent);
      continue;
    }
    const at = indexOfReply(entries, next, resent.message, matches);
    let first = at;
    while (first > next && isSupportingEntry(entries[first - 1]!)) first--;
    const items = entries.slice(first, at);
    const start = completed.length - ownCount;
    // A placeholder stands for an erased item only in that item's own place.
    if (items.length >= ownCount && (start === first || !items.some((entry) => entry.erased))) {
      completed.length = start;
      for (const entry of items) {
        completed.push({ message: stored.get(entry.revision) ?? resent.message, path: resent.path });
        if (entry.erased) erased.push(entry);
      }
    }
    completed.push(resent);
    ownCount = 0;
    next = Math.max(next, at + 1);
  }
  return { sent: completed, erased };
}

/** Where the message is stored, if it is one that supporting items can come before. Otherwise -1. */
function indexOfReply(
  entries: readonly MessageEntry[],
  from: number,
  message: Message,
  matches: (entry: MessageEntry, sent: Message) => boolean,
): number {
  const { role, calls, results } = message;
  if (role === 'user' || role === 'system' || results.length > 0) return -1;
  const call = calls[0] === undefined ? undefined : callDigest(calls[0]);
  for (let index = from; index < entries.length; index++) {
    const entry = entries[index]!;
    const isAlike = entry.role === role && entry.calls?.[0] === call && !isSupportingEntry(entry);
    if (isAlike && matches(entry, message)) return index;
  }
  return -1;
}
