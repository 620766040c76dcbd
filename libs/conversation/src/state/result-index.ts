import { addTo } from '../multimap.js';
import type { MessageEntry } from './transcript.js';

/**
 * Pairs the results in one turn with their calls. It reads from the end, only as far back as it is asked, and no
 * message twice. So the newest span costs little, and all spans together cost one pass.
 */
export class ResultIndex {
  private readonly byCaller = new Map<number, MessageEntry[]>();
  /** The results whose calls are yet to be read, by call. Call ids can repeat, and the nearest one before counts. */
  private readonly unpaired = new Map<number, MessageEntry[]>();
  private next: number;

  constructor(readonly messages: readonly MessageEntry[]) {
    this.next = messages.length - 1;
  }

  /** The messages that answer the calls of one message, in no particular order. */
  resultsOf(callerId: number): readonly MessageEntry[] {
    while (this.next >= 0 && this.messages[this.next]!.messageId >= callerId)
      this.read(this.messages[this.next--]!);
    return this.byCaller.get(callerId) ?? [];
  }

  private read(message: MessageEntry): void {
    for (const call of message.calls ?? []) {
      for (const result of this.unpaired.get(call) ?? []) addTo(this.byCaller, message.messageId, result);
      this.unpaired.delete(call);
    }
    for (const call of message.results ?? []) addTo(this.unpaired, call, message);
  }
}
