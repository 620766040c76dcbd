import { targetKeyOf } from '#conversation';
import type { ReportChange } from '#store';
import { decodeEvent, type Report, undamaged } from '../core/index.js';

const outcomes = new Set(['SummarizingFailed', 'SummaryPublished']);

/** Notes each summary that fails, until it is made. */
export const failuresReport: Report = {
  follows: 'events',
  async project(_store, { tenant, events: stream }, events) {
    if (events.some(({ type }) => type === 'ConversationDeleted')) return [];
    const attempts = undamaged(
      events.filter(({ type }) => outcomes.has(type)),
      decodeEvent,
    );
    return attempts.flatMap(({ type, data, revision }): ReportChange[] => {
      if (type !== 'SummarizingFailed' && type !== 'SummaryPublished') return [];
      const attempt = { streamId: stream.id, target: targetKeyOf(data), revision };
      if (type === 'SummaryPublished') return [{ kind: 'summaryMade', ...attempt }];
      return [{ kind: 'summaryFailed', tenant, ...attempt }];
    });
  },
};
