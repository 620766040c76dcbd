import type { ResponseOf } from '#contracts';
import {
  type Call,
  Conversations,
  HandlesQuery,
  ignoreDamage,
  inBatches,
  pageSize,
  pageStart,
  type Report,
  ReportProjector,
} from '../core/index.js';
import { findSweepLog, type SweepView, sweepView } from './sweep-log.js';
import { SweepWaits } from './sweep-waits.js';

/** Notes which streams are sweeps. */
export const sweepsReport: Report = {
  follows: 'events',
  project: async (_store, { tenant, events: stream }, events) =>
    events.some(({ type }) => type === 'SweepStarted')
      ? [{ kind: 'sweepStarted', streamId: stream.id, tenant }]
      : [],
};

@HandlesQuery('getSweep')
export class GetSweepHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly waits: SweepWaits,
  ) {}

  async execute(call: Call<'getSweep'>): Promise<SweepView> {
    const log = await findSweepLog(this.conversations, call);
    if (call.request.wait) await this.waits.untilEnded(log, call.signal);
    return sweepView(log);
  }
}

@HandlesQuery('listSweeps')
export class ListSweepsHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly projector: ReportProjector,
  ) {}

  async execute({ caller: { tenant }, request }: Call<'listSweeps'>): Promise<ResponseOf<'listSweeps'>> {
    const size = pageSize(request);
    const page = { tenant, fromStreamId: pageStart(request) ?? Number.MAX_SAFE_INTEGER, limit: size + 1 };
    const streamIds = await this.projector.read((reports) => reports.sweeps(page));
    const views = await inBatches(streamIds.slice(0, size), async (streamId) => {
      const log = await this.conversations.byStreamId(streamId).catch(ignoreDamage);
      return log?.exists ? [await sweepView(log)] : [];
    });
    return { sweeps: views.flat(), nextCursor: streamIds[size]?.toString() };
  }
}
