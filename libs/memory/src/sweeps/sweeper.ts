import { Injectable } from '@nestjs/common';
import { EventBus } from '@nestjs/cqrs';
import { TurnlogError } from '#contracts';
import {
  type Finding,
  findSwept,
  hasChanged,
  hasWorkIn,
  repairOfSweep,
  sweepOf,
  type Swept,
  toRuns,
} from '#conversation';
import { giveWay } from '#pacing';
import {
  BackgroundFailed,
  Commits,
  type Conversation,
  Conversations,
  isDamage,
  rethrowFrom,
  unlessDeleted,
} from '../core/index.js';
import { countPrompts, SummaryUses } from '../receipts/receipt-log.js';
import { decisionFor } from './sweep-changes.js';
import type { SweepWords } from './sweep-log.js';
import { SweepRepairs } from './sweep-repairs.js';
import { TextSearch } from './text-search.js';

/** A sweep that a worker is at. */
interface RunningSweep extends SweepWords {
  readonly log: Conversation;
  readonly signal: AbortSignal;
}

interface Found extends Swept {
  readonly streamId: number;
  /** Absent if it is damaged. */
  readonly conversation?: Conversation;
  readonly problem?: Finding['problem'];
}

/** `skipped` was never looked at. `postponed` has a repair that waits out a long backoff. */
export type Visit = Found | 'nothing' | 'skipped' | 'postponed';

/** Applies a sweep to one conversation. A second visit changes nothing more, and finds the same. */
@Injectable()
export class Sweeper {
  constructor(
    private readonly conversations: Conversations,
    private readonly commits: Commits,
    private readonly repairs: SweepRepairs,
    private readonly summaryUses: SummaryUses,
    private readonly events: EventBus,
  ) {}

  async visit(running: RunningSweep, streamId: number): Promise<Visit> {
    await giveWay();
    if (running.signal.aborted) return 'skipped';
    try {
      const conversation = await this.conversations.byStreamId(streamId);
      if (!conversation?.exists) return 'nothing';
      const sweeping = unlessDeleted(conversation, () => this.sweep(running, conversation));
      return (
        (await sweeping.catch((error: unknown) => rethrowFrom(conversation.streams, error))) ?? 'nothing'
      );
    } catch (error) {
      return { streamId, summaries: [], dependents: [], published: [], problem: this.problemOf(error) };
    }
  }

  /** Prompts are counted last, so that those up to the invalidation are among them. */
  async findingsOf(visits: readonly Visit[]): Promise<Finding[]> {
    const findings: Finding[] = [];
    for (const visit of visits) {
      if (typeof visit === 'string') continue;
      await giveWay();
      const { conversation, published, ...found } = visit;
      const prompts = conversation && (await this.promptsUsing(conversation, published));
      findings.push({ ...found, published: toRuns(published), affectedPrompts: 0, ...prompts });
    }
    return findings;
  }

  private async sweep(running: RunningSweep, conversation: Conversation): Promise<Visit> {
    const { log, text, signal } = running;
    const { state } = conversation;
    const sweep = sweepOf(log.state);
    const hasStopped = async (): Promise<boolean> => signal.aborted || isCancelled(log);
    // What it changed before a crash belongs among its findings, even if it has been cancelled since.
    const isSkipped = async (): Promise<boolean> => (await hasStopped()) && !hasChanged(state, sweep.sweepId);
    if (await isSkipped()) return 'skipped';

    const search = sweep.textRevision === undefined ? undefined : new TextSearch(conversation, sweep, text);
    const filter = { ...sweep, holding: search?.holding };
    await search?.readNew();
    if (!hasWorkIn(state, filter)) return 'nothing';

    const change = async (): Promise<void> => {
      const decide = await decisionFor(conversation, filter, running);
      await this.commits.commit(conversation, sweep.actor, {
        decide: async () => {
          await search?.readNew();
          return decide(conversation);
        },
      });
    };
    const found = (problem?: Found['problem']): Visit => {
      const swept = findSwept(state, filter);
      const streamId = conversation.streams.events.id;
      return swept.published.length > 0 ? { ...swept, streamId, conversation, problem } : 'nothing';
    };

    if (sweep.action === 'invalidate') await change();
    if (sweep.action !== 'rebuild') return found();
    return this.repairs.whenThereIsRoom(hasStopped, async () => {
      if (await isSkipped()) return 'skipped';
      await conversation.catchUp();
      await change();
      const repairId = repairOfSweep(state, sweep.sweepId)?.repairId;
      if (repairId === undefined) return 'nothing';
      await this.repairs.finish(conversation, repairId, hasStopped);
      const { status } = state.repairs.get(repairId)!;
      if (status === 'running') return (await isCancelled(log)) ? found() : 'postponed';
      return found(status === 'succeeded' ? undefined : status);
    });
  }

  private async promptsUsing(
    conversation: Conversation,
    published: readonly number[],
  ): Promise<Partial<Finding>> {
    const runs = await this.summaryUses.receipts(conversation, published);
    try {
      return { affectedPrompts: await countPrompts(conversation, runs), lastReceipt: runs.at(-1)?.last };
    } catch (error) {
      return { problem: this.problemOf(error) };
    }
  }

  /** An outage or a lost race is thrown, so that the step is repeated. One conversation's fault must not stop the rest. */
  private problemOf(error: unknown): 'damaged' {
    if (error instanceof TurnlogError && !isDamage(error)) throw error;
    this.events.publish(new BackgroundFailed('sweeping', error));
    return 'damaged';
  }
}

async function isCancelled(log: Conversation): Promise<boolean> {
  await log.catchUp();
  return sweepOf(log.state).isCancelled === true;
}
