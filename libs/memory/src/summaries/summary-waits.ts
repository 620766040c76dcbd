import { Injectable } from '@nestjs/common';
import { attemptsBeforeOthers, nextSummary } from '#conversation';
import { type Conversation, maxBackoffMs, Ports, settingsOf, Waits } from '../core/index.js';

/** For callers who wait until a conversation's summaries and search indexes are made. */
@Injectable()
export class SummaryWaits {
  constructor(
    private readonly ports: Ports,
    private readonly waits: Waits,
  ) {}

  /** True once nothing is due. False where the summarizer or the embedder keeps failing. */
  async untilIdle(conversation: Conversation, signal?: AbortSignal): Promise<boolean> {
    const { state } = conversation;
    const startRevision = state.head.revision;
    let isIdle = false;
    await this.waits.until(conversation, signal, async (run) => {
      if (!run || run.status === 'unfinished') return false;
      const settings = await settingsOf(conversation);
      const now = this.ports.clock.now();
      const next = nextSummary(state, settings, now);
      isIdle = !next && run.status === 'idle';
      if (!next) return true;
      const { failures, failureStreak } = state.head;
      const keepsFailing =
        failures.some(({ revision }) => revision > startRevision) &&
        Math.max(failureStreak, next.failure?.attempts ?? 0) >= attemptsBeforeOthers;
      const backoffMs = next.dueAt - now;
      return backoffMs > (keepsFailing ? 0 : maxBackoffMs);
    });
    return isIdle;
  }
}
