import { Injectable } from '@nestjs/common';
import { type Conversation, Projector } from '../core/index.js';
import { ReceiptLog, type ReceiptRun } from './receipt-log.js';

/** Finds the recorded prompts that used some summary revisions. `published` are the events that published those. */
@Injectable()
export class AffectedPrompts {
  constructor(
    private readonly projector: Projector,
    private readonly receipts: ReceiptLog,
  ) {}

  runs({ streams }: Conversation, published: readonly number[]): Promise<ReceiptRun[]> {
    return this.projector.read((projections) =>
      projections.promptsUsingSummaries(streams.events.id, published),
    );
  }

  async count(conversation: Conversation, published: readonly number[]): Promise<number> {
    return this.receipts.count(conversation, await this.runs(conversation, published));
  }
}
