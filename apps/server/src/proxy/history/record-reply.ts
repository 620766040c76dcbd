import { type Finish, hasErrorCode, type JsonObject } from '#contracts';
import { sameMessage } from '#messages';
import type { AuthorizedCall } from '#service';
import { toJsonTexts } from './change-history.js';
import { sourceIdOf } from './previous-response.js';
import { maxAttempts, type RecordedRequest } from './record-request.js';
import { readTurns, wasInterrupted } from './stored-turns.js';

export interface Reply {
  readonly messages: readonly JsonObject[];
  /** The provider's id for it, if a later request can name that. */
  readonly id: string | undefined;
  readonly reasoningTokens: number | undefined;
  readonly finish: Finish;
  /** False if the app disconnected, or the upstream's answer was cut off. */
  readonly hasArrived: boolean;
  readonly model: string | undefined;
}

const maxModelLength = 200;

/** Stores a reply after the message that it answers. It is dropped if that message has since gone or been answered. */
export async function recordReply(
  access: AuthorizedCall,
  request: RecordedRequest,
  { messages, id, reasoningTokens, finish, hasArrived, model }: Reply,
): Promise<void> {
  const { call } = request;
  const { conversationId, provider } = call;
  const sourceIdsOf = (all: readonly unknown[]): string[] | undefined =>
    id === undefined ? undefined : all.map(() => sourceIdOf(id));
  const append = (expectedHistoryRevision: number): Promise<unknown> =>
    access.execute('appendMessages', {
      conversationId,
      format: provider.format,
      messages,
      sourceIds: sourceIdsOf(messages),
      reasoningTokens,
      finish,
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
    const before = kept.map((found) => found.message);
    const version = [...toJsonTexts(before), ...messages];
    return access.execute('editTurn', {
      conversationId,
      turn,
      messages: version,
      formats: [...before.map(({ format }) => format), ...messages.map(() => provider.format)],
      // The unchanged messages stay as they are stored, so only the reply gets the id.
      sourceIds: sourceIdsOf(version),
      finish,
      expectedHistoryRevision: historyRevision,
    });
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
