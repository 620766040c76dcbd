import { Injectable } from '@nestjs/common';
import { EventBus } from '@nestjs/cqrs';
import type { SummaryContent } from '#conversation';
import type { ConversationStreams, SummarizerCounts } from '#store';
import { type CallMeter, SummarizerFailure, type SummarizerUsage, type SummaryTask } from '#summarizer';
import { Ports } from '../core/index.js';
import { SummarizerLedger } from './summarizer-ledger.js';

/** Published after each attempt of the summarizer. `failure` is the code of one that failed. */
export class SummarizerCalled {
  constructor(
    readonly streams: ConversationStreams,
    readonly usage?: SummarizerUsage,
    readonly failure?: string,
  ) {}
}

/** The one way to the summarizer. It counts each call, whatever becomes of the answer. */
@Injectable()
export class MeteredSummarizer {
  constructor(
    private readonly ports: Ports,
    private readonly ledger: SummarizerLedger,
    private readonly events: EventBus,
  ) {}

  async summarize(
    streams: ConversationStreams,
    task: SummaryTask,
    signal: AbortSignal,
  ): Promise<SummaryContent> {
    const count = (counts: Partial<SummarizerCounts>): Promise<void> =>
      this.ledger.add(streams.tenant, counts);
    let isMetered = false;
    const meter: CallMeter = {
      sending() {
        isMetered = true;
        return count({ summarizerCalls: 1 });
      },
      answered: (usage) => count(tokensOf(usage)),
    };
    const end = async (usage?: SummarizerUsage, failure?: string): Promise<void> => {
      this.events.publish(new SummarizerCalled(streams, usage, failure));
      // A summarizer that has not used the meter, like the extractive one, counts as one call for each attempt.
      const unmetered = isMetered ? undefined : { summarizerCalls: 1, ...tokensOf(usage) };
      if (unmetered || failure) await count({ ...unmetered, summarizerFailures: failure ? 1 : 0 });
    };

    try {
      const { content, usage } = await this.ports.summarizer.summarize(task, signal, meter);
      await end(usage);
      return content;
    } catch (error) {
      const failure = error instanceof SummarizerFailure ? error : undefined;
      await end(failure?.facts.usage, signal.aborted ? undefined : (failure?.code ?? 'unavailable'));
      throw error;
    }
  }
}

function tokensOf(usage: SummarizerUsage | undefined): Partial<SummarizerCounts> {
  return { summarizerInputTokens: usage?.inputTokens, summarizerOutputTokens: usage?.outputTokens };
}
