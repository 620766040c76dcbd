import { Injectable } from '@nestjs/common';
import { expectRepairable, expectRetryable, findRepair, findSummary } from '#conversation';
import type { Recorded } from '#conversation';
import {
  type Call,
  Commits,
  type Conversation,
  Conversations,
  eventOf,
  HandlesCommand,
  idempotent,
  Ports,
  settingsOf,
  Waits,
} from '../core/index.js';
import { SummaryUses } from '../receipts/receipt-log.js';
import { locateQuotes, repairEvents, retryEvents } from './repair-events.js';
import { type RepairView, repairView } from './repair-view.js';
import { isOverForNow } from './repair-waits.js';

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
        const { reason, mustInclude = [], mustNotInclude = [], text, keepChecks } = request;
        const content = { reason, mustInclude, mustNotInclude };
        const asked = { summary, content, quotes, text, keepChecks, cascade: operation === 'repairSummary' };
        return repairEvents(conversation, asked, await settingsOf(conversation), this.ports.runTask);
      },
    });
    return this.answer(conversation, events, { wait, signal: call.signal });
  }

  async retry(call: Call<'retryRepair'>): Promise<RepairView> {
    const { wait, ...request } = call.request;
    const { conversation, events } = await this.commits.change(call, {
      idempotent: idempotent('retryRepair', request),
      decide: async (current) => {
        const { state } = current;
        const failed = findRepair(state, request.repairId);
        expectRetryable(state, failed);
        expectRepairable(state, state.summaries.get(failed.summaryId)!, request.expectedSummaryRevision);
        return retryEvents(current, failed, await settingsOf(current));
      },
    });
    return this.answer(conversation, events, { wait, signal: call.signal });
  }

  private async answer(
    conversation: Conversation,
    events: readonly Recorded[],
    { wait, signal }: { wait?: boolean; signal?: AbortSignal },
  ): Promise<RepairView> {
    const { state } = conversation;
    const { revision } = eventOf(events, 'RepairStarted');
    if (wait)
      await this.waits.until(conversation, signal, () =>
        isOverForNow(state, revision, this.ports.clock.now()),
      );
    else this.waits.startSoon(conversation.streams);
    return repairView(conversation, state.repairs.get(revision)!, this.summaryUses);
  }
}

/** The summarizer's error can quote its sources, and the quotes are respelled as they were said. */
function withoutStoredText(
  answer: RepairView,
  { reason = '', mustInclude = [], mustNotInclude = [] }: Partial<RepairView>,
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

@HandlesCommand('retryRepair', { withoutStoredText: (answer) => withoutStoredText(answer, {}) })
export class RetryRepairHandler {
  constructor(private readonly repairer: Repairer) {}

  execute(call: Call<'retryRepair'>): Promise<RepairView> {
    return this.repairer.retry(call);
  }
}
