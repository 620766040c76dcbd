import { netSetup, unlessEmpty } from '../content/setup.js';
import { codecs } from '../formats/codecs.js';
import { restoreMessage } from '../message.js';
import type { Target, TurnMessage } from './rendering.js';

/** Whether the model takes the system messages that change its tools or its effort. */
export function takesSetup({ format, counter: { rules } }: Target): boolean {
  if (!rules || !codecs[format].writeSetup) return false;
  if (rules.systemMessages === 'after-user') return true;
  // For a model that is not known, the app's own message is the best sign of what it takes.
  return rules.vendor === undefined && (rules.systemMessages ?? 'anywhere') === 'anywhere';
}

/**
 * System messages that make the same changes of tools and effort as `leftOut`, which are in the target's format. They
 * are two, because an effort counts from the next user message and a tool change must follow one.
 */
export function carrySetup(
  leftOut: readonly TurnMessage[],
  { format }: Pick<Target, 'format'>,
): TurnMessage[] {
  const { toolChanges, effort } = netSetup(leftOut.flatMap(({ message }) => message.entries[0]!.setup ?? []));
  return [unlessEmpty({ toolChanges: [], effort }), unlessEmpty({ toolChanges })].flatMap((setup) => {
    const value = setup && codecs[format].writeSetup?.(setup);
    if (!value) return [];
    return { message: restoreMessage(format, JSON.stringify(value)), messageId: leftOut.at(-1)!.messageId };
  });
}
