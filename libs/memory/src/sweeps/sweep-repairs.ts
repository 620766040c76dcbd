import { Injectable } from '@nestjs/common';
import { type Conversation, Ports, Waits } from '../core/index.js';
import { isOverForNow } from '../repair/repair-waits.js';

const pollMs = 25;

/** Paces the repairs of all this instance's sweeps, so that live conversations keep half of the model's slots. */
@Injectable()
export class SweepRepairs {
  readonly maxRunning: number;
  private running = 0;

  constructor(
    private readonly ports: Ports,
    private readonly waits: Waits,
  ) {
    this.maxRunning = Math.max(1, Math.floor(ports.workers / 2));
  }

  /** Runs `repair` once there is room for it, or at once when the sweep has stopped. */
  async whenThereIsRoom<Result>(
    hasStopped: () => Promise<boolean>,
    repair: () => Promise<Result>,
  ): Promise<Result> {
    while (this.running >= this.maxRunning && !(await hasStopped())) await this.ports.clock.sleep(pollMs);
    this.running++;
    try {
      return await repair();
    } finally {
      this.running--;
    }
  }

  /** Does the repair's work, unless another worker already is, until it is over for now or the sweep has stopped. */
  async finish(
    conversation: Conversation,
    repairId: number,
    hasStopped: () => Promise<boolean>,
  ): Promise<void> {
    const isOver = async (): Promise<boolean> =>
      isOverForNow(conversation.state, repairId, this.ports.clock.now()) || hasStopped();
    if (!(await isOver())) await this.waits.until(conversation, undefined, isOver);
  }
}
