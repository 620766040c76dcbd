import { CommandHandler, EventBus, type ICommandHandler } from '@nestjs/cqrs';
import { hasErrorCode } from '#contracts';
import { describeJob, failJob, nextSummary, publishJob } from '#conversation';
import type { Proposed, SummaryTarget } from '#conversation';
import { SummarizerFailure } from '#summarizer';
import { BackgroundFailed, Commits, Ports, systemActor, WorkCommand } from '../core/index.js';
import type { DueWork, StepResult, WorkStep } from '../core/index.js';
import { MeteredSummarizer } from '../usage/metered-summarizer.js';
import { taskOf } from './summary-task.js';

export const dueSummary: DueWork = {
  lane: 'model',
  next(step) {
    const next = nextSummary(step.conversation.state, step.settings, step.now);
    return next && { dueAt: next.dueAt, command: new MakeSummary(step, next.target) };
  },
};

/** One attempt at one summary: a new one, or one that an edit, an erasure, a repair or an upgrade has made due. */
class MakeSummary extends WorkCommand {
  constructor(
    step: WorkStep,
    readonly target: SummaryTarget,
  ) {
    super(step);
  }
}

@CommandHandler(MakeSummary)
export class MakeSummaryHandler implements ICommandHandler<MakeSummary> {
  constructor(
    private readonly ports: Ports,
    private readonly commits: Commits,
    private readonly summarizer: MeteredSummarizer,
    private readonly events: EventBus,
  ) {}

  /** It holds no lock while the summarizer works, and records nothing if the sources have changed meanwhile. */
  async execute(command: MakeSummary): Promise<StepResult> {
    const decide = unlessStale(await this.attempt(command));
    await this.commits.commit(command.step.conversation, systemActor, { decide });
    return 'worked';
  }

  /** Returns the decision that records the summary, or the failure. */
  private async attempt({
    step: { conversation, settings, signal },
    target,
  }: MakeSummary): Promise<() => Proposed[]> {
    const { summarizer, clock } = this.ports;
    const { state, streams } = conversation;
    const job = describeJob(state, target);
    const task = await taskOf(conversation, job, settings);
    try {
      const content = await this.summarizer.summarize(streams, task, signal);
      return () =>
        publishJob(state, job, { content, author: 'summarizer', summarizerVersion: summarizer.version });
    } catch (error) {
      if (signal.aborted) return () => [];
      if (!(error instanceof SummarizerFailure))
        this.events.publish(new BackgroundFailed('summarizing', error, streams));
      const { code, message, facts } =
        error instanceof SummarizerFailure
          ? error
          : new SummarizerFailure('unavailable', "The summarizer failed. See the server's log.");
      return () =>
        failJob(state, job, { code, detail: message, now: clock.now(), retryAfterMs: facts.retryAfterMs });
    }
  }
}

function unlessStale(decide: () => Proposed[]): () => Proposed[] {
  return () => {
    try {
      return decide();
    } catch (error) {
      if (hasErrorCode(error, 'source_changed')) return [];
      throw error;
    }
  };
}
