import { Injectable } from '@nestjs/common';
import { Projector } from '../background/projector.js';
import type { Conversation } from '../conversations/conversation.js';
import { ReceiptLog, type ReceiptRun } from './receipt-log.js';

/** The recorded prompts that carried some summary revisions, named by the events that published them. */
@Injectable()
export class BlastRadius {
  constructor(
    private readonly projector: Projector,
    private readonly receipts: ReceiptLog,
  ) {}

  runs({ streams }: Conversation, published: readonly number[]): Promise<ReceiptRun[]> {
    return this.projector.read((projections) => projections.carriers(streams.events.id, published));
  }

  async count(conversation: Conversation, published: readonly number[]): Promise<number> {
    return this.receipts.count(conversation, await this.runs(conversation, published));
  }
}
