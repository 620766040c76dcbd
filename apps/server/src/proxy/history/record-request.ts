import { hasErrorCode, invalidField, type ResponseOf, TurnlogError } from '#contracts';
import type { Message } from '#messages';
import { budgetOf, budgetTooSmall, isOversized } from '../request/budget.js';
import { allOf, type ProxyCall, textOf } from '../request/read-call.js';
import { asJson, placeMessages, repeatRequest } from './place-messages.js';
import type { History } from './stored-turns.js';

/** Calls take turns within an instance, so only another instance or another API can win a race. */
export const maxAttempts = 20;
const maxQueryLength = 10_000;

export interface Asked {
  readonly prompt: ResponseOf<'buildContext'>;
  /** The turn that awaits the reply. */
  readonly turn: number;
  readonly historyRevision: number;
}

/** Records what is new in the app's messages, and builds the prompt that answers them. */
export async function recordRequest(admitted: History, call: ProxyCall): Promise<Asked> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await attemptRequest(admitted, call);
    } catch (error) {
      const isRace =
        hasErrorCode(error, 'revision_conflict') && error.facts.path === 'expectedHistoryRevision';
      if (!isRace || attempt === maxAttempts) throw error;
    }
  }
}

async function attemptRequest(admitted: History, call: ProxyCall): Promise<Asked> {
  const { execute } = admitted;
  const { conversationId, userId, idempotencyKey, provider, model, messages } = call;
  const known = await execute('getConversation', { conversationId }).catch((error: unknown) => {
    if (!hasErrorCode(error, 'not_found')) throw error;
  });
  const budget = await budgetOf(call, known?.settings ?? (await execute('getSettings', {})));
  const { lastTurn = 0, historyRevision = 0 } = known ?? {};

  // An app that sends only new messages may well send its system message only once.
  const first = lastTurn === 0 && !known?.instructions ? textOf(call.instructions.opening) : undefined;
  // Storing a text counts all of it, which a request that is about to be refused must not cost.
  const opening = first && (await isOversized(first, budget)) ? undefined : first;
  if (opening || (userId !== undefined && userId !== known?.userId && !known?.userId)) {
    await execute('putConversation', { conversationId, userId, instructions: opening });
  } else if (!known && messages.length === 0) {
    throw invalidField(provider.messagesField, 'has nothing to answer. Send a user message.');
  }

  const { unstored, ...head } = await placeMessages(admitted, call, {
    turn: lastTurn,
    historyRevision,
  }).catch((error: unknown) => Promise.reject(withSentPath(error, call, messages)));
  const { format } = provider;
  const question = call.recalls ? messages.findLast(({ role }) => role === 'user') : undefined;
  const buildPrompt = (more?: object): Promise<Asked['prompt']> =>
    execute('buildContext', {
      conversationId,
      format,
      model,
      budget: budget.budget,
      tools: call.fields.tools ?? undefined,
      instructions: textOf(allOf(call.instructions)),
      query: question && textOf([question])?.slice(0, maxQueryLength),
      ...more,
    }).catch((error: unknown) => {
      if (hasErrorCode(error, 'budget_too_small')) throw budgetTooSmall(error, budget);
      throw withSentPath(error, call, unstored);
    });
  if (unstored.length === 0) return { ...head, prompt: await buildPrompt() };

  // A repeat under a key must equal the first request, so it cannot name the revision.
  const expectedHistoryRevision = idempotencyKey === undefined ? head.historyRevision : undefined;
  const append = { format, userId, messages: asJson(unstored), expectedHistoryRevision };
  const prompt = await buildPrompt({ append, idempotencyKey });
  const appended = prompt.appended!;
  if (appended.historyRevision > head.historyRevision) {
    return { prompt, turn: appended.lastTurn, historyRevision: appended.historyRevision };
  }
  return { ...(await repeatRequest(admitted, call, appended, head)), prompt: await buildPrompt() };
}

/** An operation counts from the first message that it was given, and the app from the first that it sent. */
function withSentPath(error: unknown, { provider, sent }: ProxyCall, given: readonly Message[]): unknown {
  if (!hasErrorCode(error, 'invalid_request')) return error;
  const [found, index] = /^(?:append\.)?messages\[(\d+)\]/.exec(error.message) ?? [];
  const message = given[Number(index)];
  if (!found || !message) return error;
  const path = `${provider.messagesField}[${sent.indexOf(message)}]`;
  return new TurnlogError(error.code, error.message.replace(found, path), { path });
}
