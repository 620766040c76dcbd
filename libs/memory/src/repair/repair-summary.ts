import { Injectable } from '@nestjs/common';
import type { RequestOf } from '#contracts';
import { expectRepairable, findRepair, findSummary, publicId, retryTimeOf } from '#conversation';
import type { ConversationState } from '#conversation';
import {
  type Call,
  Commits,
  Conversations,
  eventOf,
  HandlesCommand,
  idempotent,
  maxBackoffMs,
  Ports,
  settingsOf,
  Waits,
} from '../core/index.js';
import { SummaryUses } from '../receipts/receipt-log.js';
import { locateQuotes, repairEvents } from './repair-events.js';
import { type RepairView, repairView } from './repair-view.js';

/** Records a repair. From there it is due work like any other, so it resumes after a crash. */
@Injectable()
export class Repairer {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly commits: Commits,
    private readonly waits: Waits,
    private readonly summaryUses: SummaryUses,
  ) {}

  async start(
    operation: 'repairSummary' | 'rebuildSummary',
    call: Call<'repairSummary'> | Call<'rebuildSummary'>,
  ): Promise<RepairView> {
    const { wait, ...request } = call.request;
    const conversation = await this.conversations.get(call);
    const { state } = conversation;
    const seen = findSummary(state, request.summaryId);
    // A roll-up can stand for many turns, so they are read before the repair takes the lock.
    const located = locateQuotes(conversation, seen, request.mustInclude ?? []);
    // A retry gets the first answer even if its quotes have gone since, so only the decision may refuse them.
    await Promise.allSettled([located]);

    const events = await this.commits.commit(conversation, call.caller.actor, {
      idempotent: idempotent(operation, request),
      decide: async () => {
        const quotes = await located;
        const summary = findSummary(state, request.summaryId);
        expectRepairable(state, summary, request.expectedSummaryRevision ?? seen.current.summaryRevision);
        const { reason, mustInclude = [], mustNotInclude = [], text } = request;
        const content = { reason, mustInclude, mustNotInclude };
        const asked = { summary, content, quotes, text, cascade: operation === 'repairSummary' };
        return repairEvents(conversation, asked, await settingsOf(conversation));
      },
    });

    const { revision } = eventOf(events, 'RepairStarted');
    if (wait) await this.waits.until(conversation, call.signal, () => this.isOverForNow(state, revision));
    else this.waits.startSoon(conversation.streams);
    return repairView(conversation, findRepair(state, publicId(state, 'repair', revision)), this.summaryUses);
  }

  private isOverForNow({ repairs }: ConversationState, repairId: number): boolean {
    const repair = repairs.get(repairId);
    const now = this.ports.clock.now();
    return repair?.status !== 'running' || retryTimeOf(repair.lastFailure, now) > now + maxBackoffMs;
  }
}

/** The summarizer's error can quote its sources, and the quotes are respelled as they were said. */
function withoutStoredText(
  answer: RepairView,
  { reason, mustInclude = [], mustNotInclude = [] }: RequestOf<'repairSummary'>,
): RepairView {
  const error = answer.error && 'An attempt failed. A key with the scope "read" can see why.';
  return { ...answer, reason, mustInclude, mustNotInclude, error };
}

@HandlesCommand('repairSummary', { withoutStoredText })
export class RepairSummaryHandler {
  constructor(private readonly repairer: Repairer) {}

  execute(call: Call<'repairSummary'>): Promise<RepairView> {
    return this.repairer.start('repairSummary', call);
  }
}

@HandlesCommand('rebuildSummary', { withoutStoredText })
export class RebuildSummaryHandler {
  constructor(private readonly repairer: Repairer) {}

  execute(call: Call<'rebuildSummary'>): Promise<RepairView> {
    return this.repairer.start('rebuildSummary', call);
  }
}
