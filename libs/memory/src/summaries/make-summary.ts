import { hasErrorCode, type Settings } from '#contracts';
import { describeJob, failJob, type Proposed, publishJob, type SummaryTarget } from '#conversation';
import { SummarizerFailure } from '#summarizer';
import type { Conversation } from '../conversations/conversation.js';
import type { Ports } from '../ports.js';
import { taskOf } from './summary-task.js';

/**
 * One attempt at one summary. It holds no lock while the summarizer works, and answers the decision that records
 * the outcome. That decision records nothing if the sources have changed in the meantime.
 */
export async function attemptSummary(
  { summarizer, signals, clock }: Ports,
  conversation: Conversation,
  { target, settings, signal }: { target: SummaryTarget; settings: Settings; signal: AbortSignal },
): Promise<() => Proposed[]> {
  const { state } = conversation;
  const job = describeJob(state, target);
  const task = await taskOf(conversation, job, settings);
  try {
    const { content, usage } = await summarizer.summarize(task, signal);
    signals.emit('summarized', { usage });
    return unlessStale(() =>
      publishJob(state, job, { content, author: 'summarizer', summarizerVersion: summarizer.version }),
    );
  } catch (error) {
    if (signal.aborted) return () => [];
    if (!(error instanceof SummarizerFailure)) signals.emit('problem', { during: 'summarizing', error });
    const { code, message, facts } =
      error instanceof SummarizerFailure
        ? error
        : new SummarizerFailure('unavailable', "The summarizer failed. See the server's log.");
    signals.emit('summarized', { usage: facts.usage, failure: code });
    return unlessStale(() =>
      failJob(state, job, { code, detail: message, now: clock.now(), retryAfterMs: facts.retryAfterMs }),
    );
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
