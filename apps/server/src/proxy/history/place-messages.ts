import { JsonText, maxPageSize, TurnlogError } from '#contracts';
import { fitsMask, type Message, sameMessage } from '#messages';
import type { Admitted } from '../../gateway/gateway.js';
import type { ProxyCall } from '../request/read-call.js';
import { isSettledBy, overlapOf } from './overlap.js';
import { type History, readEnd, readTurns, type StoredTurn, type StoredTurns } from './stored-turns.js';

/** How far back a resent history is looked for, and how many of its messages at each end are tried. */
const [searchedTurns, probes] = [128, 6];

/** The end of the history, once it holds all of the request but `unstored`. */
export interface Placed {
  readonly turn: number;
  readonly historyRevision: number;
  /** Left for the call that builds the prompt, which stores them only if they fit. */
  readonly unstored: readonly Message[];
}

type Head = Omit<Placed, 'unstored'>;

export function asJson(messages: readonly Message[]): JsonText[] {
  return messages.map(({ json }) => new JsonText(json));
}

/** Brings the stored history to where the app's messages go on from it. Rejects with `revision_conflict` in a race. */
export async function placeMessages(admitted: History, call: ProxyCall, head: Head): Promise<Placed> {
  const { conversationId, messages, history, prefill } = call;
  if (head.turn === 0) return { ...head, unstored: messages };
  if (messages.length > 0 && (history ? history === 'whole' : await isResent(admitted, call))) {
    return resend(admitted, call);
  }

  const tail = await repeatableTurns(admitted, call);
  const { held, rewindTo } = overlapOf(tail.turns, messages, call.isRetry);
  const stored = tail.turns.flatMap((turn) => turn.messages);
  // A paused reply that comes back to be continued is stored again, whole.
  const last = stored.at(-1);
  const isContinued = messages.length === 0 && prefill && last && sameMessage(last.message, prefill);
  const toMessageId = isContinued ? stored.at(-2)?.messageId : rewindTo;

  const unstored = messages.slice(held);
  if (toMessageId === undefined) return { ...headOf(tail), unstored };
  const { historyRevision: expectedHistoryRevision } = tail;
  await admitted.execute('rewind', { conversationId, toMessageId, expectedHistoryRevision });
  return { ...headOf(await readEnd(admitted, conversationId, 1)), unstored };
}

/** As much of the history as new messages could repeat. For a step of a tool loop, that is the end of its turn. */
async function repeatableTurns(admitted: History, call: ProxyCall): Promise<StoredTurns> {
  const { conversationId, messages, isRetry } = call;
  const questions = messages.filter(({ role }) => role === 'user').length;
  if (questions > 1) return lastTurns(admitted, call, Math.min(questions, maxPageSize));
  // A paused reply is replaced by a rewind to the message before it, so two more are read than were sent.
  const end = await readEnd(admitted, conversationId, messages.length + 2);
  return isSettledBy(end, messages, isRetry) ? end : lastTurns(admitted, call, 1);
}

/** Takes back the answer to a request that has come again under its `Idempotency-Key`. */
export async function repeatRequest(
  admitted: Admitted,
  { conversationId }: ProxyCall,
  first: { lastTurn: number; messageIds: readonly string[] },
  { turn, historyRevision }: Head,
): Promise<Head> {
  if (first.lastTurn !== turn) {
    const detail =
      'This Idempotency-Key was used for an earlier turn, and the conversation has gone on since.';
    throw new TurnlogError('idempotency_conflict', detail, { path: 'Idempotency-Key' });
  }
  const cut = { toMessageId: first.messageIds.at(-1), expectedHistoryRevision: historyRevision };
  const rewound = await admitted.execute('rewind', { conversationId, ...cut });
  return { turn, historyRevision: rewound.historyRevision };
}

/**
 * A resent history has a reply before its latest question, and something in common with the stored one. Without
 * that second test, an app that sends a line of its own with a new question would replace all that is stored.
 */
async function isResent(admitted: History, call: ProxyCall): Promise<boolean> {
  const { conversationId, messages } = call;
  const earlier = messages.slice(
    0,
    Math.max(
      0,
      messages.findLastIndex(({ role }) => role === 'user'),
    ),
  );
  if (!earlier.some(({ role }) => role === 'assistant')) return false;

  // A greeting that comes with every question is stored too, but unlike the last reply it is not at the end.
  if (!earlier.some(({ role }) => role === 'user')) {
    return couldEndWith(await readEnd(admitted, conversationId, 1), earlier.at(-1));
  }

  const tried = [...earlier.slice(0, probes), ...earlier.slice(probes).slice(-probes)];
  const isKnown = ({ erased, messages: stored }: StoredTurn): boolean =>
    erased === true ||
    stored.some(({ message, masked }) => masked || tried.some((sent) => sameMessage(message, sent)));
  return (
    (await lastTurns(admitted, call, 2)).turns.some(isKnown) ||
    (await readTurns(admitted, { conversationId, limit: 1 })).turns.some(isKnown) ||
    (await lastTurns(admitted, call, searchedTurns)).turns.some(isKnown)
  );
}

async function resend(admitted: History, call: ProxyCall): Promise<Placed> {
  const { conversationId, userId, provider, messages } = call;
  // The app wants the answer to its last message, so what is stored after that must go. With no revision, the
  // tool traffic that it prunes from old turns stays stored.
  const request = { conversationId, userId, format: provider.format, messages: asJson(messages) };
  await admitted.execute('resendMessages', { ...request, regenerate: true });
  return { ...headOf(await readEnd(admitted, conversationId, 1)), unstored: [] };
}

/** Whether the message may be the last stored one, allowing for what an erasure has taken. */
function couldEndWith({ turns }: StoredTurns, sent: Message | undefined): boolean {
  const last = turns.at(-1);
  if (last?.erased) return true;
  const end = last?.messages.at(-1);
  if (!end || !sent) return false;
  return end.masked ? fitsMask(end.message, sent) : sameMessage(end.message, sent);
}

function lastTurns(admitted: Admitted, { conversationId }: ProxyCall, limit: number): Promise<StoredTurns> {
  return readTurns(admitted, { conversationId, limit, newestFirst: true });
}

function headOf({ turns, historyRevision }: StoredTurns): Head {
  return { turn: turns.at(-1)?.turn ?? 0, historyRevision };
}
