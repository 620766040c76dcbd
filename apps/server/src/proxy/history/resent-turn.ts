import { addTo } from '#conversation';
import { isSupportingItem, type Message, sameMessage } from '#messages';
import { isCopyOf, resembles, sharesHostedCall } from './likeness.js';
import type { StoredMessage } from './stored-turns.js';

// For a request that holds the current turn, but not as it is stored: the app has changed the question, dropped the
// reasoning, or sent a paused reply back. A reply of the model's in it shows that it is this turn, and not a new one.

export interface ResentTurn {
  /** The last stored message that the request repeats. */
  readonly lastKept: StoredMessage;
  /** The turn up to there as the request has it, if that is not how it is stored. */
  readonly edited: readonly Message[] | undefined;
  readonly unstored: readonly Message[];
}

/** `sent` begins with its latest question, and `stored` is the latest turn. Undefined if they are different turns. */
export function findResentTurn(
  stored: readonly StoredMessage[],
  sent: readonly Message[],
  prefill: Message | undefined,
): ResentTurn | undefined {
  const [storedQuestion, question] = [stored[0], sent[0]];
  if (storedQuestion?.message.role !== 'user' || question?.role !== 'user') return undefined;
  const isSameQuestion = isCopyOf(storedQuestion, question);
  const places = placesOf(stored, sent);
  const lastReply = stored.findLast(({ message }) => message.role === 'assistant');
  // Two questions can get the same words for an answer, but not the same call.
  const isAlike = isSameQuestion || resembles(storedQuestion.message, question);
  const repeatsReply = [...places.values()].some((at) => {
    const { message, receiptId } = stored[at]!;
    const isModels = message.role === 'assistant' && (receiptId !== undefined || stored[at] === lastReply);
    return isModels && (isAlike || message.calls.length > 0);
  });
  const continuesReply =
    prefill &&
    lastReply &&
    (sharesHostedCall(lastReply.message, prefill) || (isAlike && isCopyOf(lastReply, prefill)));
  if (!repeatsReply && !continuesReply) return isSameQuestion ? withoutReplies(stored, sent) : undefined;

  const [count, end] = [[...places.keys()].at(-1)! + 1, [...places.values()].at(-1)! + 1];
  const version = versionOf(stored, sent.slice(0, count), places);
  const isSame = version.length === end && version.every((message, at) => message === stored[at]!.message);
  // The app's copy of a redacted turn would bring the text back, so the stored one stays.
  const edited = isSame || stored.some(({ masked }) => masked) ? undefined : version;
  return { lastKept: stored[end - 1]!, edited, unstored: sent.slice(count) };
}

/** With `conversation`, the AI SDK resends the question and the results of a tool loop, and none of the calls. */
function withoutReplies(stored: readonly StoredMessage[], sent: readonly Message[]): ResentTurn | undefined {
  const results = sent.slice(1);
  const calls = new Set(stored.flatMap(({ message }) => message.calls));
  const answersCall = ({ results: [id] }: Message): boolean => id !== undefined && calls.has(id);
  if (results.length === 0 || !results.every(answersCall)) return undefined;
  const storedResults = stored.filter(({ message }) => message.role === 'tool');
  const unstored = results.slice(storedResults.length);
  const lastKept = unstored.length > 0 ? stored.at(-1)! : storedResults[results.length - 1]!;
  return { lastKept, edited: undefined, unstored };
}

/** What stays the same in a message that the app has changed or respelled. */
function identityOf({ role, calls, results, unspacedText }: Message): string {
  return JSON.stringify([role, calls.length + results.length > 0 ? [calls, results] : unspacedText]);
}

/** For each sent message that is stored, in order: its index in `sent`, and that in `stored`. */
function placesOf(stored: readonly StoredMessage[], sent: readonly Message[]): Map<number, number> {
  const indexes = new Map<string, number[]>();
  for (let at = stored.length - 1; at > 0; at--) {
    const { message } = stored[at]!;
    if (!isSupportingItem(message)) addTo(indexes, identityOf(message), at);
  }
  const places = new Map([[0, 0]]);
  let last = 0;
  for (const [index, message] of sent.entries()) {
    const candidates = indexes.get(identityOf(message)) ?? [];
    while (candidates.length > 0 && candidates.at(-1)! <= last) candidates.pop();
    if (candidates.length > 0) places.set(index, (last = candidates.pop()!));
  }
  return places;
}

/** The sent messages, with the stored version and the stored supporting items of each one that is unchanged. */
function versionOf(
  stored: readonly StoredMessage[],
  sent: readonly Message[],
  places: ReadonlyMap<number, number>,
): Message[] {
  const version: Message[] = [];
  for (const [index, message] of sent.entries()) {
    const at = places.get(index);
    if (at === undefined || !sameMessage(stored[at]!.message, message)) {
      version.push(message);
      continue;
    }
    let first = at;
    while (first > 0 && isSupportingItem(stored[first - 1]!.message)) first--;
    if (first < at) while (version.length > 0 && isSupportingItem(version.at(-1)!)) version.pop();
    for (const kept of stored.slice(first, at + 1)) version.push(kept.message);
  }
  return version;
}
