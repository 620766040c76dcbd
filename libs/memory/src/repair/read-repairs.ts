import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import type { ResponseOf } from '#contracts';
import { findRepair } from '#conversation';
import { ApiQuery } from '../api/call.js';
import { pageOf } from '../api/paging.js';
import { Conversations } from '../conversations/conversations.js';
import { BlastRadius } from '../receipts/blast-radius.js';
import { repairView, type RepairView } from './repair-view.js';

export class GetRepair extends ApiQuery<'getRepair'> {}

@QueryHandler(GetRepair)
export class GetRepairHandler implements IQueryHandler<GetRepair> {
  constructor(
    private readonly conversations: Conversations,
    private readonly blastRadius: BlastRadius,
  ) {}

  async execute({ call }: GetRepair): Promise<RepairView> {
    const conversation = await this.conversations.get(call);
    return repairView(conversation, findRepair(conversation.state, call.request.repairId), this.blastRadius);
  }
}

export class ListRepairs extends ApiQuery<'listRepairs'> {}

@QueryHandler(ListRepairs)
export class ListRepairsHandler implements IQueryHandler<ListRepairs> {
  constructor(
    private readonly conversations: Conversations,
    private readonly blastRadius: BlastRadius,
  ) {}

  async execute({ call }: ListRepairs): Promise<ResponseOf<'listRepairs'>> {
    const conversation = await this.conversations.get(call);
    const { items, nextCursor } = pageOf(
      conversation.state.repairs.ascending(),
      call.request,
      ({ repairId }) => repairId,
    );
    const repairs: RepairView[] = [];
    for (const repair of items) repairs.push(await repairView(conversation, repair, this.blastRadius));
    return { repairs, nextCursor };
  }
}
