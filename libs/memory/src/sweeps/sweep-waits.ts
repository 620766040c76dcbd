import { Injectable } from '@nestjs/common';
import { sweepOf } from '#conversation';
import { type Conversation, Ports, Waits } from '../core/index.js';

const pauseAfterFailureMs = 1000;

/** For callers who start a sweep, or wait for one. */
@Injectable()
export class SweepWaits {
  constructor(
    private readonly ports: Ports,
    private readonly waits: Waits,
  ) {}

  startSoon({ streams }: Conversation): void {
    this.waits.startSoon(streams, 'upkeep');
  }

  /** It does the sweep's work, unless a worker already is. */
  async untilEnded(log: Conversation, signal: AbortSignal | undefined): Promise<void> {
    const hasEnded = (): boolean => sweepOf(log.state).status !== 'running';
    if (hasEnded()) return;
    await this.waits.until(
      log,
      signal,
      async (endedRun) => {
        if (endedRun?.status === 'failing') await this.ports.clock.sleep(pauseAfterFailureMs, signal);
        return hasEnded();
      },
      'upkeep',
    );
  }
}
