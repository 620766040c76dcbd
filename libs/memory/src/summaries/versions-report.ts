import { type EventType, versionUses } from '#conversation';
import type { Report } from '../core/index.js';

const changesSummaries = new Set<string>([
  'SummaryPublished',
  'SummariesInvalidated',
  'RepairStarted',
] satisfies EventType[]);

/** Counts each conversation's summaries by version. Only the state knows which dependents an invalidation reached. */
export const versionsReport: Report = {
  follows: 'events',
  async project(_store, { tenant, events: { id: streamId } }, events, load) {
    if (events.some(({ type }) => type === 'ConversationDeleted')) return [{ kind: 'deleted', streamId }];
    const conversation = events.some(({ type }) => changesSummaries.has(type)) ? await load() : undefined;
    if (!conversation?.exists) return [];
    return [{ kind: 'versionsCounted', streamId, tenant, uses: versionUses(conversation.state) }];
  },
};
