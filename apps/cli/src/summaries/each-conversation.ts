import type { Turnlog } from '#client';
import { hasErrorCode } from '#contracts';
import { withProgress } from '../terminal/output.js';

/** Does `work` for the named conversations, or for all if none is named, one after another. */
export function eachConversation<Result>(
  turnlog: Turnlog,
  { label, named }: { label: string; named: readonly string[] },
  work: (conversationId: string) => Promise<Result>,
): Promise<(Result & { conversationId: string })[]> {
  return withProgress(label, async (update) => {
    const ids = [...new Set(named)];
    if (named.length === 0)
      for await (const { conversationId } of turnlog.all('listConversations')) ids.push(conversationId);
    const results = [];
    for (const [done, conversationId] of ids.entries()) {
      update(`${done} of ${ids.length} conversations`);
      try {
        results.push({ conversationId, ...(await work(conversationId)) });
      } catch (error) {
        const wasDeletedMeanwhile = named.length === 0 && hasErrorCode(error, 'not_found');
        if (!wasDeletedMeanwhile) throw error;
      }
    }
    return results;
  });
}
