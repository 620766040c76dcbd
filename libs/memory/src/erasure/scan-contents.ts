import { fromRuns } from '#conversation';
import { giveWay } from '#pacing';
import type { Content, Conversation } from '../core/index.js';

/** Masking and counting so many characters takes a few milliseconds. Then other requests may run. */
export const stepLength = 16 * 1024;

/** The text of the events that have any, with a pause after each step's worth. */
export async function* scanContents(
  conversation: Conversation,
  revisions: readonly number[],
): AsyncGenerator<Content> {
  let unpaused = 0;
  for await (const content of conversation.contents.scan(revisions)) {
    if (!content) continue;
    yield content;
    if ((unpaused += content.json.length) < stepLength) continue;
    unpaused = 0;
    await giveWay();
  }
}

export function revisionsAfter(revision: number, { state }: Conversation): number[] {
  return fromRuns([[revision + 1, state.head.revision]]);
}
