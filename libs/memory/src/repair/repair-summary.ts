import { Injectable } from '@nestjs/common';
import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { expectRepairable, findRepair, findSummary, publicId } from '#conversation';
import { ApiCommand, type Call } from '../api/call.js';
import { Waits } from '../background/waits.js';
import { Commits, eventOf } from '../conversations/commits.js';
import { Conversations } from '../conversations/conversations.js';
import { idempotent } from '../conversations/idempotency.js';
import { TenantSettings } from '../profile/tenant-settings.js';
import { BlastRadius } from '../receipts/blast-radius.js';
import { decideRepair } from './decide-repair.js';
import { locateQuotes } from './locate-quotes.js';
import { repairView, type RepairView } from './repair-view.js';

/** Records a repair. From there it is due work like any other, so it resumes after a crash. */
@Injectable()
export class Repairer {
  constructor(
    private readonly conversations: Conversations,
    private readonly commits: Commits,
    private readonly settings: TenantSettings,
    private readonly waits: Waits,
    private readonly blastRadius: BlastRadius,
  ) {}

  async start(
    operation: 'repairSummary' | 'rebuildSummary',
    call: Call<'repairSummary'> | Call<'rebuildSummary'>,
  ): Promise<RepairView> {
    const { wait, ...request } = call.request;
    const conversation = await this.conversations.get(call);
    const { state } = conversation;
    const seen = findSummary(state, request.summaryId);
    // A roll-up can stand for many turns, so they are read before the repair takes its turn to write.
    const located = locateQuotes(conversation, seen, request.mustInclude ?? []);
    // A retry gets the first answer even if its quotes have gone since, so only the decision may refuse them.
    await Promise.allSettled([located]);

    const events = await this.commits.commit(conversation, call.caller.actor, {
      idempotent: idempotent(operation, request),
      decide: async () => {
        const quotes = await located;
        const summary = findSummary(state, request.summaryId);
        expectRepairable(state, summary, request.expectedSummaryRevision ?? seen.current.summaryRevision);
        const asked = { request, summary, quotes, cascade: operation === 'repairSummary' };
        return decideRepair(conversation, asked, await this.settings.of(conversation));
      },
    });

    const { revision } = eventOf(events, 'RepairStarted');
    if (wait) await this.waits.forRepair(conversation, revision, call.signal);
    else this.waits.hurry(conversation);
    return repairView(conversation, findRepair(state, publicId(state, 'repair', revision)), this.blastRadius);
  }
}

export class RepairSummary extends ApiCommand<'repairSummary'> {}

@CommandHandler(RepairSummary)
export class RepairSummaryHandler implements ICommandHandler<RepairSummary> {
  constructor(private readonly repairer: Repairer) {}

  execute({ call }: RepairSummary): Promise<RepairView> {
    return this.repairer.start('repairSummary', call);
  }
}

export class RebuildSummary extends ApiCommand<'rebuildSummary'> {}

@CommandHandler(RebuildSummary)
export class RebuildSummaryHandler implements ICommandHandler<RebuildSummary> {
  constructor(private readonly repairer: Repairer) {}

  execute({ call }: RebuildSummary): Promise<RepairView> {
    return this.repairer.start('rebuildSummary', call);
  }
}
