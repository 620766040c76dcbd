import { type MessageEntry, readableMessages } from '#conversation';
import { takesSetup, type Target } from '#messages';
import type { PromptSource } from '../request.js';

/** Each prompt reads these messages, so only the newest so many are carried. */
const mostChanges = 1000;

/** The system messages that changed the model's tools or effort. They still count when their turn is cut. */
export interface SetupChanges {
  /** Oldest first. */
  readonly entries: readonly MessageEntry[];
  /** Whether there are older ones, which the prompt does not make. */
  readonly hasOlder: boolean;
}

export function setupChangesOf({ setupTurns, transcript }: PromptSource, target: Target): SetupChanges {
  const entries: MessageEntry[] = [];
  for (const number of takesSetup(target) ? setupTurns.descending(Infinity) : []) {
    const turn = transcript.get(number);
    for (const entry of turn ? readableMessages(turn).toReversed() : []) {
      if (!entry.changesSetup || entry.format !== target.format) continue;
      if (entries.length === mostChanges) return { entries: entries.reverse(), hasOlder: true };
      entries.push(entry);
    }
  }
  return { entries: entries.reverse(), hasOlder: false };
}
