import type { JsonObject } from '#contracts';
import type { Prompt } from '../calls.js';
import { callsOf, roleOf, withCallIds } from '../message-shape.js';

/**
 * Turnlog makes a history into a valid request by itself, with placeholders such as a result for an unanswered call.
 * This undoes that at its end, where the SDK is about to add the real input.
 */
export async function openEnded(
  history: readonly JsonObject[],
  { adjustments, parts }: Prompt['receipt'],
  readLastTurn: () => Promise<JsonObject[]>,
): Promise<JsonObject[]> {
  const has = (kind: string): boolean => adjustments.some((adjustment) => adjustment.kind === kind);
  const isOnlyOpening = has('opening_added') && parts.every(({ kind }) => kind === 'instructions');
  if (has('closing_added') || isOnlyOpening) return history.slice(0, -1);
  if (!has('call_abandoned')) return [...history];

  const stored = await readLastTurn();
  const [reply, storedReply] = [lastBeforeResults(history), lastBeforeResults(stored)];
  const open = history.slice(0, reply + stored.length - storedReply);
  if (open.length === history.length || !has('call_id_replaced')) return open;
  // The results that the app adds have the ids that the model gave.
  const storedIds = callsOf(stored[storedReply] ?? {});
  const original = new Map(callsOf(history[reply]!).map((id, index) => [id, storedIds[index] ?? id]));
  return open.map((message, index) => (index < reply ? message : withCallIds(message, original)));
}

function lastBeforeResults(messages: readonly JsonObject[]): number {
  return messages.findLastIndex((message) => roleOf(message) !== 'tool');
}
