import { JsonText } from '#contracts';
import { groupNeighbours } from '#conversation';
import type { Message } from '#messages';
import type { ProxyCall } from '../request/call.js';
import { type HistoryAccess, readTurnEnd, type StoredMessage, type StoredTurns } from './stored-turns.js';

export interface HistoryEnd {
  /** The latest turn, or 0. */
  readonly turn: number;
  readonly historyRevision: number;
}

export interface Aligned extends HistoryEnd {
  /** The messages still to append. The call that builds the prompt does that, and only if they fit the budget. */
  readonly unstored: readonly Message[];
}

export function toJsonTexts(messages: readonly Message[]): JsonText[] {
  return messages.map(({ json }) => new JsonText(json));
}

export function endOf({ turns, historyRevision }: StoredTurns): HistoryEnd {
  return { turn: turns.at(-1)?.turn ?? 0, historyRevision };
}

/** Retracts what follows the message, or every turn if none is given. */
export async function rewindTo(
  access: HistoryAccess,
  conversationId: string,
  toMessageId: string | undefined,
  expectedHistoryRevision: number,
): Promise<HistoryEnd> {
  const target = toMessageId === undefined ? { toTurn: 0 } : { toMessageId };
  await access.execute('rewind', { conversationId, ...target, expectedHistoryRevision });
  return endOf(await readTurnEnd(access, conversationId, 1));
}

/** Makes the stored history the request's. */
export async function resend(access: HistoryAccess, call: ProxyCall): Promise<Aligned> {
  const { conversationId, userId, provider, messages } = call;
  // `regenerate` retracts what is stored after the last message, which the app wants answered. The request names no
  // expected revision, so tool calls and results that the app has pruned from old turns stay stored.
  const request = { conversationId, userId, format: provider.format, messages: toJsonTexts(messages) };
  await access.execute('resendMessages', { ...request, regenerate: true });
  return { ...endOf(await readTurnEnd(access, conversationId, 1)), unstored: [] };
}

/** Appends retracted messages with their times, receipts and source ids. */
export async function appendAgain(
  access: HistoryAccess,
  conversationId: string,
  retracted: readonly StoredMessage[],
  end: HistoryEnd,
): Promise<void> {
  let { historyRevision } = end;
  for (const run of runsOf(retracted)) {
    const { message, receiptId, model, finish, sourceId } = run[0]!;
    ({ historyRevision } = await access.execute('appendMessages', {
      conversationId,
      format: message.format,
      messages: toJsonTexts(run.map((stored) => stored.message)),
      sentAt: run.map(({ sentAt }) => sentAt),
      sourceIds: sourceId === undefined ? undefined : run.map(() => sourceId),
      reasoningTokens: run.reduce((sum, { reasoningTokens = 0 }) => sum + reasoningTokens, 0),
      receiptId,
      model,
      finish,
      expectedHistoryRevision: historyRevision,
    }));
  }
}

/** Groups the neighbours that one append can describe. */
function runsOf(messages: readonly StoredMessage[]): StoredMessage[][] {
  const keyOf = ({ message, receiptId, model, finish, sourceId }: StoredMessage): string =>
    JSON.stringify([message.format, message.role, receiptId, model, finish, sourceId]);
  return groupNeighbours(messages, (before, stored) => keyOf(before) === keyOf(stored));
}
