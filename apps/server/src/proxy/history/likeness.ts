import { fitsMask, hostedCallIdsOf, type Message, sameMessage } from '#messages';
import type { StoredMessage } from './stored-turns.js';

/** The share of the shorter text's words that the longer must have. */
const sharedWordShare = 2 / 3;
/** Only this many characters of a text are split into words. */
const comparedLength = 20_000;

/** Whether the message is the stored one, allowing for white space and for text that has been erased. */
export function isCopyOf({ message, masked }: StoredMessage, sent: Message): boolean {
  if (masked) return fitsMask(message, sent);
  if (sameMessage(message, sent)) return true;
  const isWords = message.isWords && sent.isWords && message.role === sent.role;
  return isWords && sent.unspacedText !== '' && message.unspacedText === sent.unspacedText;
}

/** Whether an app could have made one of the other, by adding documents, trimming or correcting a word. */
export function resembles(a: Message, b: Message): boolean {
  const [shorter, longer] = a.unspacedText.length <= b.unspacedText.length ? [a, b] : [b, a];
  if (a.role !== b.role || shorter.unspacedText === '') return false;
  if (longer.unspacedText.includes(shorter.unspacedText)) return true;
  const [few, many] = [wordsOf(shorter), new Set(wordsOf(longer))];
  return few.length > 0 && few.filter((word) => many.has(word)).length >= sharedWordShare * few.length;
}

function wordsOf({ spokenText }: Message): string[] {
  return (
    spokenText
      .slice(0, comparedLength)
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

/** Whether they hold the same call of a hosted tool. An app may send a paused reply back in pieces, or only its last. */
export function sharesHostedCall(a: Message, b: Message): boolean {
  const ids = new Set(hostedCallIdsOf(a));
  return hostedCallIdsOf(b).some((id) => ids.has(id));
}
