import { Injectable } from '@nestjs/common';
import { type Finding, findSwept, repairOfSweep, sweepOf, type Swept, toRuns } from '#conversation';
import { giveWay } from '#pacing';
import {
  Commits,
  type Conversation,
  Conversations,
  isDamage,
  Ports,
  unlessDeleted,
  Waits,
} from '../core/index.js';
import { countPrompts, SummaryUses } from '../receipts/receipt-log.js';
import { isOverForNow } from '../repair/repair-waits.js';
import { decisionFor } from './sweep-changes.js';
import type { SweepWords } from './sweep-log.js';
import { TextSearch } from './text-search.js';

/** A sweep that a worker is at. */
interface RunningSweep extends SweepWords {
  readonly log: Conversation;
  readonly signal: AbortSignal;
}

interface Found extends Swept {
  readonly conversation: Conversation;
  readonly problem?: Finding['problem'];
}

/** `skipped` was never looked at. `postponed` has a repair that waits out a long backoff. */
export type Visit = Found | { readonly damaged: number } | 'nothing' | 'skipped' | 'postponed';

/** Applies a sweep to one conversation. A second visit changes nothing more, and finds the same. */
@Injectable()
export class Sweeper {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly commits: Commits,
    private readonly waits: Waits,
    private readonly summaryUses: SummaryUses,
  ) {}

  async visit(running: RunningSweep, streamId: number): Promise<Visit> {
    await giveWay();
    if (running.signal.aborted) return 'skipped';
    try {
      const conversation = await this.conversations.byStreamId(streamId);
      if (!conversation?.exists) return 'nothing';
      return (await unlessDeleted(conversation, () => this.sweep(running, conversation))) ?? 'nothing';
    } catch (error) {
      if (!isDamage(error)) throw error;
      return { damaged: streamId };
    }
  }

  /** Prompts are counted last, so that those up to the invalidation are among them. */
  async findingsOf(visits: readonly Visit[]): Promise<Finding[]> {
    const findings: Finding[] = [];
    for (const visit of visits) {
      if (typeof visit === 'string') continue;
      await giveWay();
      findings.push('damaged' in visit ? damagedFinding(visit.damaged) : await this.findingOf(visit));
    }
    return findings;
  }

  private async sweep(running: RunningSweep, conversation: Conversation): Promise<Visit> {
    const { log, text } = running;
    const { state } = conversation;
    const sweep = sweepOf(log.state);
    // A repair that it began before a crash belongs among its findings, even if it has been cancelled since.
    if ((await isCancelled(log)) && !repairOfSweep(state, sweep.sweepId)) return 'skipped';

    const search = sweep.textRevision === undefined ? undefined : new TextSearch(conversation, sweep, text);
    const filter = { ...sweep, holding: search?.holding };
    await search?.readNew();
    if (findSwept(state, filter).published.length === 0) return 'nothing';

    if (sweep.action !== 'report') {
      const decide = await decisionFor(conversation, filter, running);
      await this.commits.commit(conversation, sweep.actor, {
        decide: async () => {
          await search?.readNew();
          return decide(conversation);
        },
      });
    }
    const found: Found = { ...findSwept(state, filter), conversation };
    return sweep.action === 'rebuild' ? this.afterRepair(running, found) : found;
  }

  /** It does the repair's work itself, unless another worker already is. */
  private async afterRepair({ log, signal }: RunningSweep, found: Found): Promise<Visit> {
    const { conversation } = found;
    const { state } = conversation;
    const repairId = repairOfSweep(state, sweepOf(log.state).sweepId)?.repairId;
    if (repairId === undefined) return 'nothing';
    const isOver = async (): Promise<boolean> =>
      isOverForNow(state, repairId, this.ports.clock.now()) || isCancelled(log);
    if (!(await isOver())) await this.waits.until(conversation, signal, isOver);
    const { status } = state.repairs.get(repairId)!;
    if (status === 'running') return (await isCancelled(log)) ? found : 'postponed';
    return status === 'succeeded' ? found : { ...found, problem: status };
  }

  private async findingOf({
    conversation,
    summaries,
    dependents,
    published,
    problem,
  }: Found): Promise<Finding> {
    const runs = await this.summaryUses.receipts(conversation, published);
    return {
      streamId: conversation.streams.events.id,
      summaries,
      dependents,
      published: toRuns(published),
      affectedPrompts: await countPrompts(conversation, runs),
      lastReceipt: runs.at(-1)?.last,
      problem,
    };
  }
}

async function isCancelled(log: Conversation): Promise<boolean> {
  await log.catchUp();
  return sweepOf(log.state).isCancelled === true;
}

function damagedFinding(streamId: number): Finding {
  return { streamId, summaries: [], dependents: [], published: [], affectedPrompts: 0, problem: 'damaged' };
}
