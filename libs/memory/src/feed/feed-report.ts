import type { ReportChange } from '#store';
import { decodeEvent, type Report, undamaged } from '../core/index.js';
import { describeForFeed, type FeedEntry, mayBeInFeed } from './feed-entry.js';

/** Adds each failure, repair, erasure and sweep to its tenant's feed. */
export const feedReport: Report = {
  follows: 'events',
  async project(_store, { tenant, events: stream }, events, load) {
    const notable = events.filter(mayBeInFeed);
    const conversation = notable.length > 0 ? await load() : undefined;
    if (!conversation) return [];
    return notable.flatMap((stored): ReportChange[] => {
      const [event] = undamaged([stored], decodeEvent);
      const data = event && describeForFeed(conversation.state, event);
      if (!data) return [];
      const { type, recordedAt, actor } = event;
      const entry = JSON.stringify({ type, recordedAt, actor, stream, data } satisfies FeedEntry);
      return [{ kind: 'fed', tenant, eventId: `evt_${stored.hash.toString('hex', 0, 12)}`, entry }];
    });
  },
};
