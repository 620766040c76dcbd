import { allBorrowed, memoryIdOf, summaryRevisionsOf } from '#context';
import type { ConversationStreams, ProjectionChange } from '#store';
import { type Projection, undamaged } from '../core/index.js';
import { decodeReceiptEvent, firstRevisionOf, type Receipt } from './receipt-events.js';

/** Notes which prompts used each summary revision, and each memory. */
export const receiptsProjection: Projection = {
  follows: 'receipts',
  async project({ log, keys }, streams, events) {
    const hasInputs = events.some(({ type }) => type === 'InputRecorded');
    if (!hasInputs || (await log.readLast(streams.events))?.type !== 'ConversationDeleted') {
      const receipts = undamaged(events, decodeReceiptEvent).filter(
        (event) => event.type === 'PromptRecorded',
      );
      return [...summaryUses(streams, receipts), ...memoryUses(streams, receipts)];
    }
    // A prompt that was under way during a deletion has recorded its inputs after the keys were destroyed.
    await keys.destroy(streams.receipts, 'all', { wait: false });
    return [];
  },
};

/** For each summary revision, the runs of consecutive receipts that used it. */
function summaryUses(streams: ConversationStreams, receipts: readonly Receipt[]): ProjectionChange[] {
  const runs: { summary: number; first: number; last: number }[] = [];
  const open = new Map<number, (typeof runs)[number]>();
  for (const event of receipts) {
    const [first, last] = [firstRevisionOf(event), event.revision];
    for (const summary of new Set(summaryRevisionsOf(event.data.selection))) {
      const run = open.get(summary);
      if (run?.last === first - 1) {
        run.last = last;
        continue;
      }
      const started = { summary, first, last };
      open.set(summary, started);
      runs.push(started);
    }
  }
  // Most summaries of a prompt have the same run, so one change names them all.
  const alike = new Map<string, { first: number; last: number; summaries: number[] }>();
  for (const { summary, first, last } of runs) {
    const group = alike.get(`${first}-${last}`) ?? { first, last, summaries: [] };
    group.summaries.push(summary);
    alike.set(`${first}-${last}`, group);
  }
  return Array.from(alike.values(), (group) => ({
    kind: 'summariesUsed',
    streamId: streams.events.id,
    ...group,
  }));
}

/** For each memory, the first of the receipts that carried it. */
function memoryUses(streams: ConversationStreams, receipts: readonly Receipt[]): ProjectionChange[] {
  const firstUses = new Map<string, number>();
  for (const { revision, data } of receipts.toReversed()) {
    for (const line of allBorrowed(data.selection))
      if (line.isMemory) firstUses.set(memoryIdOf(line), revision);
  }
  return Array.from(firstUses, ([memoryId, receipt]) => ({
    kind: 'memoryUsed',
    streamId: streams.events.id,
    memoryId,
    receipt,
  }));
}
