import { type MessageEntry, readableMessages } from '#conversation';
import { takesSetup, type Target } from '#messages';
import type { PromptSource } from '../request.js';

/** Each prompt reads these messages, so only the newest so many of each kind are carried. */
const mostChanges = 500;

/** The system messages that changed the model's tools or effort, oldest first. They still count when their turn is cut. */
export function setupChangesOf({ setupTurns, transcript }: PromptSource, target: Target): MessageEntry[] {
  if (!takesSetup(target)) return [];
  const counts = { tools: 0, effort: 0 };
  const entries: MessageEntry[] = [];
  for (const number of setupTurns.descending(Infinity)) {
    const turn = transcript.get(number);
    for (const entry of turn ? readableMessages(turn).toReversed() : []) {
      const { changesSetup: kind, format } = entry;
      if (kind && format === target.format && counts[kind]++ < mostChanges) entries.push(entry);
    }
    if (counts.tools >= mostChanges) break;
  }
  return entries.reverse();
}
