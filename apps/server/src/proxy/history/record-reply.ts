import { type Finish, hasErrorCode, type JsonObject } from '#contracts';
import { sameMessage } from '#messages';
import type { AuthorizedCall } from '../../gateway/gateway.js';
import type { ProxyCall } from '../request/read-call.js';
import { toJsonTexts } from './align-history.js';
import { maxAttempts, type RecordedRequest } from './record-request.js';
import { readTurns, wasInterrupted } from './stored-turns.js';

export interface Reply {
  readonly message: JsonObject;
  readonly finish: Finish;
  /** False if the app disconnected, or the upstream's answer was cut off. */
  readonly hasArrived: boolean;
  readonly model: string | undefined;
}

const maxModelLength = 200;

/** Stores a reply after the message that it answers. It is dropped if that message has since gone or been answered. */
export async function recordReply(
  access: AuthorizedCall,
  call: ProxyCall,
  request: RecordedRequest,
  { message, finish, hasArrived, model }: Reply,
): Promise<void> {
  const { conversationId, provider } = call;
  const reply = { conversationId, format: provider.format, finish };
  const append = (expectedHistoryRevision: number): Promise<unknown> =>
    access.execute('appendMessages', {
      ...reply,
      messages: [message],
      receiptId: request.prompt.receipt.receiptId,
      model: hasArrived ? (model || call.model || provider.format).slice(0, maxModelLength) : undefined,
      expectedHistoryRevision,
    });

  // For when another request has changed the history while the model wrote.
  const storeAfterChange = async (): Promise<unknown> => {
    const { turn } = request;
    const { turns, historyRevision } = await readTurns(access, { conversationId, from: turn, limit: 2 });
    const stored = turns[0]?.turn === turn ? turns[0].messages : [];
    const kept = stored.slice(0, stored.findLastIndex((found) => !wasInterrupted(found)) + 1);
    const [last, question] = [kept.at(-1), call.messages.at(-1)];
    if (!last || !question || !sameMessage(last.message, question)) return undefined;
    const replacesInterrupted = kept.length < stored.length;
    if (!replacesInterrupted && turns.length === 1) return append(historyRevision);
    if (replacesInterrupted && !hasArrived) return undefined;
    const messages = [...toJsonTexts(kept.map((found) => found.message)), message];
    return access.execute('editTurn', { ...reply, turn, messages, expectedHistoryRevision: historyRevision });
  };

  for (let attempt = 1; ; attempt++) {
    try {
      await (attempt === 1 ? append(request.historyRevision) : storeAfterChange());
      return;
    } catch (error) {
      // The conversation was deleted while the model wrote.
      if (hasErrorCode(error, 'not_found')) return;
      if (!hasErrorCode(error, 'revision_conflict') || attempt === maxAttempts) throw error;
    }
  }
}
