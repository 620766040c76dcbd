import { hasErrorCode, invalidField, type ResponseOf, type Settings, TurnlogError } from '#contracts';
import type { Message } from '#messages';
import { type Budget, budgetOf, budgetTooSmall, isOversized } from '../request/budget.js';
import {
  callOf,
  instructionsTextOf,
  type ProxyCall,
  textOf,
  withStoredInstructions,
} from '../request/call.js';
import type { ProxyRequest } from '../request/read-request.js';
import { alignHistory, rewindForRetry } from './align-history.js';
import { type Aligned, type HistoryEnd, toJsonTexts } from './change-history.js';
import { sinceCompaction } from './compacted-history.js';
import { resolveReferences } from './item-references.js';
import { type Conversation, openConversation } from './open-conversation.js';
import { unknownResponse } from './previous-response.js';
import type { HistoryAccess } from './stored-turns.js';

/** The proxy's lock queues this instance's requests, so a race is lost only to another instance or another API. */
export const maxAttempts = 20;
const maxQueryLength = 10_000;

/** Its `turn` is the one that awaits the reply. */
export interface RecordedRequest extends HistoryEnd {
  readonly call: ProxyCall;
  readonly prompt: ResponseOf<'buildContext'>;
}

/** Records what is new in the app's messages, and builds the prompt that answers them. */
export async function recordRequest(access: HistoryAccess, request: ProxyRequest): Promise<RecordedRequest> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await attemptRequest(access, request);
    } catch (error) {
      const isRace =
        hasErrorCode(error, 'revision_conflict') && error.facts.path === 'expectedHistoryRevision';
      if (!isRace || attempt === maxAttempts) throw error;
    }
  }
}

async function attemptRequest(access: HistoryAccess, request: ProxyRequest): Promise<RecordedRequest> {
  const existing = await openConversation(access, request);
  const { lastTurn = 0, historyRevision = 0, instructions: storedInstructions } = existing ?? {};
  if (!existing && request.previousResponseId !== undefined) throw unknownResponse();
  const settings = existing?.settings ?? (await access.execute('getSettings', {}));
  const sent = await resolveReferences(access, request, { exists: existing !== undefined });
  const call = callOf(request, lastTurn > 0 ? await sinceCompaction(access, request, sent) : sent, {
    rules: access.models.rulesOf(request.model ?? settings.model),
    hasTurns: lastTurn > 0,
    storedInstructions,
  });
  const budget = await budgetOf(call, settings, access.models);
  await putProfile(access, call, existing, budget);

  const aligned = await alignHistory(access, call, { turn: lastTurn, historyRevision }).catch(
    (error: unknown) => Promise.reject(withIndexAsSent(error, call, call.messages)),
  );
  const recorded = await appendAndBuild(access, call, aligned, budget);
  return withCutOffSystemMessages(access, recorded, { settings, storedInstructions });
}

/** Records what the request says about the conversation itself. */
async function putProfile(
  { execute }: HistoryAccess,
  { conversationId, userId, userMemory, provider, messages, instructions }: ProxyCall,
  existing: Conversation | undefined,
  budget: Budget,
): Promise<void> {
  // An app that sends only new messages may send its system message only once, so the first one is stored.
  // Where the server keeps the items, the API defines the field beside them to hold for one request.
  const lasting = [...(provider.items ? [] : instructions.field), ...instructions.opening];
  const isFirst = !existing?.lastTurn && !existing?.instructions;
  const first = isFirst ? textOf(lasting.filter(({ role }) => role === 'system')) : undefined;
  // Storing a text counts all its tokens. Skip that cost if the text is so large that the request will be refused.
  const opening = first && (await isOversized(first, budget)) ? undefined : first;
  const settings = userMemory === undefined ? undefined : { userMemory };
  if (opening || settings || (userId !== undefined && !existing?.userId)) {
    await execute('putConversation', { conversationId, userId, instructions: opening, settings });
  } else if (!existing && messages.length === 0) {
    throw invalidField(provider.messagesField, 'has nothing to answer. Send a user message.');
  }
}

async function appendAndBuild(
  access: HistoryAccess,
  call: ProxyCall,
  { unstored, ...end }: Aligned,
  budget: Budget,
): Promise<RecordedRequest> {
  if (unstored.length === 0) return { ...end, call, prompt: await buildPrompt(access, call, budget) };

  const { userId, idempotencyKey, provider } = call;
  // A retry under an idempotency key must equal the first attempt, so neither can name the revision, which changes.
  const expectedHistoryRevision = idempotencyKey === undefined ? end.historyRevision : undefined;
  const append = {
    format: provider.format,
    userId,
    messages: toJsonTexts(unstored),
    expectedHistoryRevision,
  };
  const prompt = await buildPrompt(access, call, budget, { append, idempotencyKey }).catch((error: unknown) =>
    Promise.reject(withIndexAsSent(error, call, unstored)),
  );
  const appended = prompt.appended!;
  if (appended.historyRevision > end.historyRevision) {
    return { call, prompt, turn: appended.lastTurn, historyRevision: appended.historyRevision };
  }
  // Nothing was appended, so the idempotency key was known: `appended` is the result of the first attempt.
  const rewound = await rewindForRetry(access, call, appended, end);
  return { ...rewound, call, prompt: await buildPrompt(access, call, budget) };
}

function buildPrompt(
  { execute }: HistoryAccess,
  call: ProxyCall,
  budget: Budget,
  more?: object,
): Promise<RecordedRequest['prompt']> {
  const { conversationId, provider, model, messages } = call;
  const question = call.wantsRecall ? messages.findLast(({ role }) => role === 'user') : undefined;
  return execute('buildContext', {
    conversationId,
    format: provider.format,
    model,
    budget: budget.budget,
    tools: call.fields.tools ?? undefined,
    store: provider.items && call.fields.store === false ? false : undefined,
    instructions: instructionsTextOf(call),
    query: question && textOf([question])?.slice(0, maxQueryLength),
    ...more,
  }).catch((error: unknown) => {
    throw hasErrorCode(error, 'budget_too_small')
      ? budgetTooSmall(error, budget, provider.messagesField)
      : error;
  });
}

/**
 * A system message just before the question is stored at the end of the turn before. If that turn did not fit,
 * the prompt is built again with the message among its instructions, since it was meant for this reply.
 */
async function withCutOffSystemMessages(
  access: HistoryAccess,
  recorded: RecordedRequest,
  { settings, storedInstructions }: { settings: Settings; storedInstructions: string | undefined },
): Promise<RecordedRequest> {
  const { call, prompt, turn } = recorded;
  const question = call.messages.findLastIndex(({ role }) => role === 'user');
  const earlier = call.messages.slice(0, Math.max(0, question));
  const beforeQuestion = earlier.slice(earlier.findLastIndex(({ role }) => role !== 'system') + 1);
  const hasEarlierTurn = prompt.receipt.parts.some(
    ({ kind, firstTurn = turn }) => kind === 'turns' && firstTurn < turn,
  );
  if (beforeQuestion.length === 0 || hasEarlierTurn) return recorded;
  const again = withStoredInstructions(
    { ...call, instructions: { ...call.instructions, beforeQuestion } },
    storedInstructions,
  );
  const budget = await budgetOf(again, settings, access.models);
  return { ...recorded, call: again, prompt: await buildPrompt(access, again, budget) };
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
