import type { ResponseOf } from '#contracts';
import { findRepair } from '#conversation';
import { type Call, Conversations, HandlesQuery, pageOf } from '../core/index.js';
import { SummaryUses } from '../receipts/receipt-log.js';
import { type RepairView, repairView } from './repair-view.js';

@HandlesQuery('getRepair')
export class GetRepairHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly summaryUses: SummaryUses,
  ) {}

  async execute(call: Call<'getRepair'>): Promise<RepairView> {
    const conversation = await this.conversations.get(call);
    return repairView(conversation, findRepair(conversation.state, call.request.repairId), this.summaryUses);
  }
}

@HandlesQuery('listRepairs')
export class ListRepairsHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly summaryUses: SummaryUses,
  ) {}

  async execute(call: Call<'listRepairs'>): Promise<ResponseOf<'listRepairs'>> {
    const conversation = await this.conversations.get(call);
    const { items, nextCursor } = pageOf(
      conversation.state.repairs.ascending(),
      call.request,
      ({ repairId }) => repairId,
    );
    const repairs: RepairView[] = [];
    for (const repair of items) repairs.push(await repairView(conversation, repair, this.summaryUses));
    return { repairs, nextCursor };
  }
}
