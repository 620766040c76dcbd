import type { CallOptions, ConversationHandle, JsonObject, Turnlog } from '#client';
import { readExact } from '../api/exact.js';
import type { Conversation, Explanation, Memory, Summary } from '../api/types.js';
import { readMemories } from '../api/user.js';
import { holdsPhrase } from '../prompts/prompt-body.js';
import { findPhrase } from '../ui/phrases.js';

/** An explanation, with the evidence as it stood when it was given. */
export interface Diagnosis extends Explanation {
  readonly summary?: Summary;
  /** Where no summary is at fault, the one that holds it. A prompt that shortens it keeps what a repair must include. */
  readonly holder?: Summary;
  /** The conversation's revision when it was asked for. */
  readonly revision: number;
  /** Where it was said: within the summary's turns, where there is a summary. */
  readonly turn?: number;
  readonly message?: JsonObject;
  /** The memory that holds it, unless that is forgotten, and the memory that superseded it. */
  readonly memory?: Memory;
  readonly successor?: Memory;
  /** The user's other conversation, where it was said. */
  readonly source?: Conversation;
  /** Where in that conversation, if no memory holds it. */
  readonly elsewhere?: Saying;
}

interface Saying {
  readonly turn: number;
  readonly message?: JsonObject;
  /** The sentence around the phrase, word for word from the turn. */
  readonly sentence?: string;
}

interface Place {
  readonly conversationId: string;
  readonly turn: number;
  readonly summary?: Summary;
}

export async function diagnose(
  client: Turnlog,
  { conversationId, userId, revision }: Conversation,
  text: string,
  options: CallOptions,
): Promise<Diagnosis> {
  const api = client.conversation(conversationId);
  const answer = await api.explain({ text }, { ...options, timeoutMs: Infinity });
  const explanation = {
    ...answer,
    revision,
    ...(await userEvidence(client, { userId, text }, answer, options)),
  };
  const { summaryId, sourceTurns, sentenceTurn: turn = sourceTurns[0] } = explanation;
  const summary = summaryId === undefined ? undefined : await api.getSummary({ summaryId }, options);
  const message =
    turn === undefined
      ? undefined
      : await messageWith(client, { conversationId, turn, summary, text }, options);
  return { ...explanation, summary, holder: await holderOf(api, answer, options), turn, message };
}

async function holderOf(
  api: ConversationHandle,
  { cause, basis, quote, sentenceTurn: turn }: Explanation,
  options: CallOptions,
): Promise<Summary | undefined> {
  const usesSummaries = basis.strategy === 'hybrid' || basis.strategy === 'summary';
  if (cause !== 'over_budget' || !usesSummaries || quote === undefined || !turn) return undefined;
  // Each summary is listed after its inputs, so the first is the one that read the turn.
  for await (const summary of api.all('listSummaries', { status: 'valid' }, options)) {
    const { firstTurn, lastTurn, text } = summary;
    if (firstTurn <= turn && turn <= lastTurn && findPhrase(text, quote)) return summary;
  }
  return undefined;
}

async function messageWith(
  client: Turnlog,
  { text, ...place }: Place & { text: string },
  options: CallOptions,
): Promise<JsonObject | undefined> {
  return (await messagesIn(client, place, options)).find((one) => holdsPhrase(one, text));
}

async function userEvidence(
  client: Turnlog,
  { userId, text }: { userId: string | undefined; text: string },
  { memoryId, conversationId }: Explanation,
  options: CallOptions,
): Promise<Pick<Diagnosis, 'memory' | 'successor' | 'source' | 'elsewhere'>> {
  const memories =
    userId === undefined || memoryId === undefined ? [] : await readMemories(client, userId, options);
  const memory = memories.find((one) => one.memoryId === memoryId);
  const successor = memories.find((one) => one.memoryId === memory?.supersededBy);
  if (conversationId === undefined) return { memory, successor };

  const api = client.conversation(conversationId);
  const source = await api.getConversation({}, options);
  if (memory) return { memory, successor, source };
  const { sentenceTurn: turn, sentence } = await api.explain({ text }, { ...options, timeoutMs: Infinity });
  if (!turn) return { source };
  const message = await messageWith(client, { conversationId, turn, text }, options);
  return { source, elsewhere: { turn, sentence, message } };
}

/** Turn 0 stands for the instructions. Of a span summary's turn, only the span counts. */
async function messagesIn(
  client: Turnlog,
  { conversationId, turn, summary }: Place,
  options: CallOptions,
): Promise<JsonObject[]> {
  if (turn === 0)
    return [
      { role: 'system', content: (await client.getConversation({ conversationId }, options)).instructions },
    ];
  const span = { fromMessageId: summary?.firstMessageId, toMessageId: summary?.lastMessageId };
  const { turns } = await readExact(
    client,
    'listTurns',
    { conversationId, from: turn, to: turn, ...span },
    options,
  );
  return turns[0]?.messages.map(({ message }) => message) ?? [];
}
