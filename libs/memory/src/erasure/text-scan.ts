import { findOccurrence, type Occurrence } from '#conversation';
import { maskJson } from '#messages';
import { giveWay } from '#pacing';
import type { Store } from '#store';
import type { Conversation } from '../conversations/conversation.js';
import { openEvents, pagesOf } from '../log/read-stream.js';

const eventsPerRead = 128;

/**
 * Finds a text in everything that a conversation has sealed. It goes on from where it stopped, so the long part
 * can run while others write, and only the rest holds them up.
 */
export class TextScan {
  occurrences: Occurrence[] = [];
  readonly receiptRevisions: number[] = [];
  private scanned = 0;
  private scannedReceipts = 0;
  private erasedAt: number;

  constructor(
    private readonly store: Store,
    private readonly conversation: Conversation,
    private readonly text: string,
  ) {
    this.erasedAt = conversation.erasedAt;
  }

  async catchUp(): Promise<void> {
    await this.scanReceipts();
    const { conversation } = this;
    while (this.scanned < conversation.state.head.revision) {
      // Another erasure has changed texts that the masked copies so far were made from.
      if (this.erasedAt !== conversation.erasedAt)
        [this.erasedAt, this.scanned, this.occurrences] = [conversation.erasedAt, 0, []];
      const length = Math.min(eventsPerRead, conversation.state.head.revision - this.scanned);
      const revisions = Array.from({ length }, (_, index) => this.scanned + index + 1);
      for (const { event, json } of (await conversation.read(revisions, { keep: false })).values()) {
        const found = findOccurrence(event, json, this.text);
        if (found) this.occurrences.push(found);
      }
      this.scanned += length;
      if (length === eventsPerRead) await giveWay();
    }
  }

  private async scanReceipts(): Promise<void> {
    const { streams } = this.conversation;
    for await (const page of pagesOf(this.store.log, streams.receipts, { from: this.scannedReceipts + 1 })) {
      for (const { revision } of page.filter(({ type }) => type === 'InputRecorded')) {
        const opened = (await openEvents(this.store, streams.receipts, [revision]))[0]?.opened;
        if (opened && maskJson(opened.plain.toString(), this.text) !== undefined)
          this.receiptRevisions.push(revision);
      }
      this.scannedReceipts += page.length;
    }
  }
}
