import { summaryRevisionsOf } from '#context';
import type { ConversationStreams, ProjectionChange, StoredEvent } from '#store';
import { type Projection, undamaged } from '../core/index.js';
import { decodeReceiptEvent, firstRevisionOf } from './receipt-events.js';

/** Notes which prompts used each summary revision. */
export const receiptsProjection: Projection = {
  follows: 'receipts',
  async project({ log, keys }, streams, events) {
    const hasInputs = events.some(({ type }) => type === 'InputRecorded');
    if (!hasInputs || (await log.readLast(streams.events))?.type !== 'ConversationDeleted')
      return summaryUses(streams, events);
    // A prompt that was under way during a deletion has recorded its inputs after the keys were destroyed.
    await keys.destroy(streams.receipts, 'all', { wait: false });
    return [];
  },
};

/** For each summary revision, the runs of consecutive receipts that used it. */
function summaryUses(streams: ConversationStreams, events: readonly StoredEvent[]): ProjectionChange[] {
  const runs: { kind: 'summaryUsed'; streamId: number; summary: number; first: number; last: number }[] = [];
  const open = new Map<number, (typeof runs)[number]>();
  for (const event of undamaged(events, decodeReceiptEvent)) {
    if (event.type !== 'PromptRecorded') continue;
    const [first, last] = [firstRevisionOf(event), event.revision];
    for (const summary of summaryRevisionsOf(event.data.selection)) {
      const run = open.get(summary);
      if (run?.last === first - 1) {
        run.last = last;
        continue;
      }
      const started = { kind: 'summaryUsed' as const, streamId: streams.events.id, summary, first, last };
      open.set(summary, started);
      runs.push(started);
    }
  }
  return runs;
}
