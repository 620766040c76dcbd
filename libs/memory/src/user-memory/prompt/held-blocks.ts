import { Injectable } from '@nestjs/common';
import type { Selection } from '#context';
import { type BoundedCache, Caches, type Conversation } from '../../core/index.js';
import { lastReceipt } from '../../receipts/receipt-log.js';

const bytesPer = { selection: 2048, line: 256 };

/** Finds the prompt whose block of memories the next one keeps. Receipts hold it, so every instance finds the same. */
@Injectable()
export class HeldBlocks {
  /** For an app that records no prompts. Each is kept until a prompt is recorded. */
  private readonly unrecorded: BoundedCache<number, { selection: Selection; afterReceipt: number }>;

  constructor(caches: Caches) {
    this.unrecorded = caches.withoutText({
      share: 1 / 32,
      bytesOf: ({ selection }) =>
        bytesPer.selection + bytesPer.line * (selection.borrowed?.block.length ?? 0),
    });
  }

  /** `remember` takes the prompt that is then built. One that is not recorded never changes one that is. */
  async before(
    conversation: Conversation,
    { isRecorded }: { isRecorded: boolean },
  ): Promise<{ previous?: Selection; remember: (selection: Selection) => void }> {
    const { id } = conversation.streams.events;
    const receipt = await lastReceipt(conversation);
    if (isRecorded) return { previous: receipt?.data.selection, remember: () => this.unrecorded.delete(id) };
    const afterReceipt = receipt?.revision ?? 0;
    const known = this.unrecorded.get(id);
    return {
      previous: known?.afterReceipt === afterReceipt ? known.selection : receipt?.data.selection,
      remember: (selection) => this.unrecorded.set(id, { selection, afterReceipt }),
    };
  }
}
