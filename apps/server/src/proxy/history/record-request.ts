import { hasErrorCode, invalidField, type ResponseOf, TurnlogError } from '#contracts';
import type { Message } from '#messages';
import { budgetOf, budgetTooSmall, isOversized } from '../request/budget.js';
import { allInstructions, type ProxyCall, textOf } from '../request/read-call.js';
import { alignHistory, type HistoryEnd, rewindForRetry, toJsonTexts } from './align-history.js';
import { openConversation } from './open-conversation.js';
import type { HistoryAccess } from './stored-turns.js';

/** The proxy's lock queues this instance's requests, so a race is lost only to another instance or another API. */
export const maxAttempts = 20;
const maxQueryLength = 10_000;

/** Its `turn` is the one that awaits the reply. */
export interface RecordedRequest extends HistoryEnd {
  readonly prompt: ResponseOf<'buildContext'>;
}

/** Records what is new in the app's messages, and builds the prompt that answers them. */
export async function recordRequest(access: HistoryAccess, call: ProxyCall): Promise<RecordedRequest> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await attemptRequest(access, call);
    } catch (error) {
      const isRace =
        hasErrorCode(error, 'revision_conflict') && error.facts.path === 'expectedHistoryRevision';
      if (!isRace || attempt === maxAttempts) throw error;
    }
  }
}

async function attemptRequest(access: HistoryAccess, call: ProxyCall): Promise<RecordedRequest> {
  const { execute } = access;
  const { conversationId, userId, userMemory, idempotencyKey, provider, model, messages } = call;
  const existing = await openConversation(access, call);
  const budget = await budgetOf(
    call,
    existing?.settings ?? (await execute('getSettings', {})),
    access.models,
  );
  const { lastTurn = 0, historyRevision = 0 } = existing ?? {};

  // An app that sends only new messages may send its system message only once, so the first one is stored.
  const first = lastTurn === 0 && !existing?.instructions ? textOf(call.instructions.opening) : undefined;
  // Storing a text counts all its tokens. Skip that cost if the text is so large that the request will be refused.
  const opening = first && (await isOversized(first, budget)) ? undefined : first;
  const settings = userMemory === undefined ? undefined : { userMemory };
  if (opening || settings || (userId !== undefined && !existing?.userId)) {
    await execute('putConversation', { conversationId, userId, instructions: opening, settings });
  } else if (!existing && messages.length === 0) {
    throw invalidField(provider.messagesField, 'has nothing to answer. Send a user message.');
  }

  const { unstored, ...end } = await alignHistory(access, call, {
    turn: lastTurn,
    historyRevision,
  }).catch((error: unknown) => Promise.reject(withIndexAsSent(error, call, messages)));
  const { format } = provider;
  const question = call.wantsRecall ? messages.findLast(({ role }) => role === 'user') : undefined;
  const buildPrompt = (more?: object): Promise<RecordedRequest['prompt']> =>
    execute('buildContext', {
      conversationId,
      format,
      model,
      budget: budget.budget,
      tools: call.fields.tools ?? undefined,
      instructions: textOf(allInstructions(call.instructions)),
      query: question && textOf([question])?.slice(0, maxQueryLength),
      ...more,
    }).catch((error: unknown) => {
      if (hasErrorCode(error, 'budget_too_small')) throw budgetTooSmall(error, budget);
      throw withIndexAsSent(error, call, unstored);
    });
  if (unstored.length === 0) return { ...end, prompt: await buildPrompt() };

  // A retry under an idempotency key must equal the first attempt, so neither can name the revision, which changes.
  const expectedHistoryRevision = idempotencyKey === undefined ? end.historyRevision : undefined;
  const append = { format, userId, messages: toJsonTexts(unstored), expectedHistoryRevision };
  const prompt = await buildPrompt({ append, idempotencyKey });
  const appended = prompt.appended!;
  if (appended.historyRevision > end.historyRevision) {
    return { prompt, turn: appended.lastTurn, historyRevision: appended.historyRevision };
  }
  // Nothing was appended, so the idempotency key was known: `appended` is the result of the first attempt.
  return { ...(await rewindForRetry(access, call, appended, end)), prompt: await buildPrompt() };
}

/**
 * Makes an error's `messages[N]` count within the app's request, and not within the part that the operation was given.
 */
function withIndexAsSent(error: unknown, { provider, sent }: ProxyCall, given: readonly Message[]): unknown {
  if (!hasErrorCode(error, 'invalid_request')) return error;
  const [found, index] = /^(?:append\.)?messages\[(\d+)\]/.exec(error.message) ?? [];
  const message = given[Number(index)];
  if (!found || !message) return error;
  const path = `${provider.messagesField}[${sent.indexOf(message)}]`;
  return new TurnlogError(error.code, error.message.replace(found, path), { path });
}
