import {
  fitsMask,
  fitsMaskedData,
  hasOtherCalls,
  joinChunks,
  mayBeChunk,
  type Message,
  sameMessage,
  spokenChars,
} from '#messages';
import { groupNeighbours } from '../neighbours.js';
import type { MessageEntry } from '../state/transcript.js';
import type { StoredMessages } from '../turns/edit.js';
import type { TurnPair } from './alignment.js';
import type { HiddenVersions } from './hidden-versions.js';

/**
 * A client may resend as one message a reply that is stored as the chunks of its stream, or the reverse. This puts
 * the stored messages in its place, since they are compared one by one: it would be an edit, and undo a redaction.
 */
export function withStoredChunks(pair: TurnPair, stored: StoredMessages, hidden: HiddenVersions): TurnPair {
  if (!pair.sent.some(({ message }) => mayBeChunk(message))) return pair;
  const storedGroups = groupChunks(pair.stored.messages, mayBeChunk);
  const sent = groupChunks(pair.sent, ({ message }) => mayBeChunk(message)).flatMap((group, index) => {
    const entries = storedGroups[index] ?? [];
    const first = group[0]!;
    if (entries.length === group.length || !entries[0] || ![entries[0], first.message].every(mayBeChunk))
      return group;
    const messages = entries.flatMap(({ revision }) => stored.get(revision) ?? []);
    if (messages.length < entries.length) return group;
    const [whole, resent] = [joinChunks(messages), joinChunks(group.map(({ message }) => message))];
    const isMasked = entries.some((entry) => hidden.isHidden(entry));
    const isCopy = sameMessage(whole, resent) || (isMasked && isOriginalOf(whole, entries, resent));
    return isCopy ? messages.map((message) => ({ ...first, message })) : group;
  });
  return { ...pair, sent };
}

/** Chunks in a row make one group, and any other message is a group by itself. */
function groupChunks<T>(items: readonly T[], isChunk: (item: T) => boolean): T[][] {
  return groupNeighbours(items, (before, item) => isChunk(before) && isChunk(item));
}

/** Whether `sent` may be what the reply was before it was masked. Its entries have the lengths from then. */
function isOriginalOf(masked: Message, entries: readonly MessageEntry[], sent: Message): boolean {
  const total = (length: 'chars' | 'argumentChars'): number =>
    entries.reduce((sum, entry) => sum + (entry[length] ?? 0), 0);
  const calls = { message: masked, count: masked.calls.length, argumentChars: total('argumentChars') };
  return (
    total('chars') === spokenChars(sent) &&
    fitsMask(masked, sent) &&
    fitsMaskedData(masked, sent) &&
    !hasOtherCalls(calls, sent)
  );
}
