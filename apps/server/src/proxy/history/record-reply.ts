import { type Finish, hasErrorCode, type JsonObject } from '#contracts';
import { sameMessage } from '#messages';
import type { Admitted } from '../../gateway/gateway.js';
import type { ProxyCall } from '../request/read-call.js';
import { asJson } from './place-messages.js';
import { type Asked, maxAttempts } from './record-request.js';
import { brokeOff, readTurns } from './stored-turns.js';

export interface Reply {
  readonly message: JsonObject;
  readonly finish: Finish;
  /** False where the app left or the upstream broke off. */
  readonly hasArrived: boolean;
  readonly model: string | undefined;
}

const longestModel = 200;

/** Puts a reply after the message that it answers. One whose question has gone or has an answer by now is dropped. */
export async function recordReply(
  admitted: Admitted,
  call: ProxyCall,
  asked: Asked,
  { message, finish, hasArrived, model }: Reply,
): Promise<void> {
  const { conversationId, provider } = call;
  const reply = { conversationId, format: provider.format, finish };
  const append = (expectedHistoryRevision: number): Promise<unknown> =>
    admitted.execute('appendMessages', {
      ...reply,
      messages: [message],
      receiptId: asked.prompt.receipt.receiptId,
      model: hasArrived ? (model || call.model || provider.format).slice(0, longestModel) : undefined,
      expectedHistoryRevision,
    });

  const afterChange = async (): Promise<unknown> => {
    const { turns, historyRevision } = await readTurns(admitted, {
      conversationId,
      from: asked.turn,
      limit: 2,
    });
    const stored = turns[0]?.turn === asked.turn ? turns[0].messages : [];
    const standing = stored.slice(0, stored.findLastIndex((found) => !brokeOff(found)) + 1);
    const [last, question] = [standing.at(-1), call.messages.at(-1)];
    if (!last || !question || !sameMessage(last.message, question)) return undefined;
    const isUntouched = standing.length === stored.length;
    if (isUntouched && turns.length === 1) return append(historyRevision);
    if (!isUntouched && !hasArrived) return undefined;
    const messages = [...asJson(standing.map((found) => found.message)), message];
    const edit = { turn: asked.turn, messages, expectedHistoryRevision: historyRevision };
    return admitted.execute('editTurn', { ...reply, ...edit });
  };

  for (let attempt = 1; ; attempt++) {
    try {
      await (attempt === 1 ? append(asked.historyRevision) : afterChange());
      return;
    } catch (error) {
      // The conversation was deleted while the model wrote.
      if (hasErrorCode(error, 'not_found')) return;
      if (!hasErrorCode(error, 'revision_conflict') || attempt === maxAttempts) throw error;
    }
  }
}
