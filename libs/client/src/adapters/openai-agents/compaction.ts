import type { AgentInputItem, OpenAIResponsesCompactionAwareSession, Session } from '@openai/agents';
import { oneAtATime } from '../../one-at-a-time.js';
import type { StoredItem } from './convert.js';

// A compaction item is OpenAI's encrypted summary of all that came before it.

export function isCompaction({ type }: { type?: unknown }): boolean {
  return type === 'compaction';
}

/** The runner and the server drop what stands before a compaction item, which would be the pins and summaries too. */
export function withCompactionFirst(items: readonly StoredItem[]): StoredItem[] {
  return [...items.filter(isCompaction).slice(-1), ...items.filter((item) => !isCompaction(item))];
}

/**
 * A compacting session replaces the history with `clearSession` and `addItems`, and the session under it cannot tell
 * that from an app's own calls. Only the caller of `runCompaction` can, so that method is wrapped.
 */
export function keepingTurns<S extends OpenAIResponsesCompactionAwareSession>(
  session: Session & { replaceHistoryWithCompaction(items: AgentInputItem[]): Promise<void> },
  make: (underlyingSession: Session) => S,
): S {
  let isCompacting = false;
  let isReplacementNext = false;
  const compacting = make({
    getSessionId: () => session.getSessionId(),
    getItems: (limit) => session.getItems(limit),
    popItem: () => session.popItem(),
    async clearSession() {
      if (isCompacting) isReplacementNext = true;
      else await session.clearSession();
    },
    addItems(items) {
      // The other items of a replacement are copies of stored ones.
      const added = isReplacementNext ? items.filter(isCompaction) : items;
      isReplacementNext = false;
      return session.addItems(added);
    },
  });

  // The app's own `clearSession` waits for a compaction, so that it is never taken for a part of one.
  const inOrder = oneAtATime();
  const runCompaction = compacting.runCompaction.bind(compacting);
  const clearSession = compacting.clearSession.bind(compacting);
  const overrides: Partial<OpenAIResponsesCompactionAwareSession> = {
    runCompaction: (...args) =>
      inOrder(async () => {
        isCompacting = true;
        try {
          return await runCompaction(...args);
        } finally {
          isCompacting = isReplacementNext = false;
        }
      }),
    clearSession: () => inOrder(clearSession),
  };
  // The SDK's class lacks this, so the runner would clear it when the server compacts during a run.
  const replaceHistoryWithCompaction = (items: AgentInputItem[]): Promise<void> =>
    session.replaceHistoryWithCompaction(items);
  return Object.assign(compacting, overrides, { replaceHistoryWithCompaction });
}
