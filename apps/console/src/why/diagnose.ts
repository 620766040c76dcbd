import type { CallOptions, ConversationHandle, JsonObject } from '#client';
import type { Explanation, Summary } from '../api/types.js';
import { readMessage } from '../messages/read-message.js';
import { holdsPhrase } from '../prompts/prompt-body.js';
import { sentenceAround } from '../ui/phrases.js';

/** An explanation, with the evidence as it stood when it was given. */
export interface Diagnosis extends Explanation {
  readonly summary?: Summary;
  /** Where it was said: within the summary's turns, where there is a summary. */
  readonly turn?: number;
  readonly message?: JsonObject;
  /** What a repair should require, word for word from the turn. */
  readonly sentence?: string;
}

export async function diagnose(
  api: ConversationHandle,
  text: string,
  options: CallOptions,
): Promise<Diagnosis> {
  const explanation = await api.explain({ text }, { ...options, timeoutMs: Infinity });
  const { summaryId, sourceTurns, quote } = explanation;
  const summary = summaryId === undefined ? undefined : await api.getSummary({ summaryId }, options);
  const turn = sourceTurns.find((said) => said >= (summary?.firstTurn ?? 0)) ?? sourceTurns[0];
  if (turn === undefined) return { ...explanation, summary };

  const message = (await messagesIn(api, turn, summary, options)).find((one) => holdsPhrase(one, text));
  const sentence = (message ? readMessage(message).parts : [])
    .map((part) => (part.kind === 'text' ? sentenceAround(part.text, text) : undefined))
    .find((found) => found !== undefined);
  return { ...explanation, summary, turn, message, sentence: sentence ?? quote };
}

/** Turn 0 stands for the instructions. Of a span summary's turn, only the span counts. */
async function messagesIn(
  api: ConversationHandle,
  turn: number,
  summary: Summary | undefined,
  options: CallOptions,
): Promise<JsonObject[]> {
  if (turn === 0) return [{ role: 'system', content: (await api.getConversation({}, options)).instructions }];
  const span = { fromMessageId: summary?.firstMessageId, toMessageId: summary?.lastMessageId };
  const { turns } = await api.listTurns({ from: turn, to: turn, ...span }, options);
  return turns[0]?.messages.map(({ message }) => message) ?? [];
}
