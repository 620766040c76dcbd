import type { Erasure, PromptInput } from '#conversation';
import type { Conversation } from '../core/index.js';
import { type InputKind, inputsOf } from '../receipts/receipt-events.js';
import { receiptsWithin } from '../receipts/receipt-log.js';

/** Finds which turns each stored input of a prompt has served. It goes on from where it stopped. */
export class InputScan {
  private readonly found = new Map<number, PromptInput & { turns: Set<number> }>();
  private scanned = 0;

  constructor(private readonly conversation: Conversation) {}

  async catchUp(): Promise<PromptInput[]> {
    const rest = { first: this.scanned + 1, last: Infinity };
    for await (const receipt of receiptsWithin(this.conversation, rest)) {
      for (const { kind, revision } of inputsOf(receipt)) {
        const input = this.found.get(revision) ?? { revision, kind, turns: new Set() };
        input.turns.add(receipt.data.selection.latestTurn);
        this.found.set(revision, input);
      }
      this.scanned = receipt.revision;
    }
    return [...this.found.values()];
  }
}

/** The inputs that have served only turns up to `lastTurn`. It reads just the receipts since the last expiry. */
export async function expiredInputs(
  conversation: Conversation,
  lastTurn: number,
): Promise<Pick<Erasure, 'receiptRevisions' | 'receiptsThrough'>> {
  const { head, inputErasures } = conversation.state;
  let receiptsThrough = head.expiredReceipts ?? 0;
  let isPastExpired = false;
  const expired = new Set<number>();
  // A prompt can reuse only the newest input of each kind, so the next prompt with that kind shows if it is in use.
  const unsettled = new Set<InputKind>();
  const rest = { first: receiptsThrough + 1, last: Infinity };
  for await (const receipt of receiptsWithin(conversation, rest)) {
    isPastExpired ||= receipt.data.selection.latestTurn > lastTurn;
    if (!isPastExpired) receiptsThrough = receipt.revision;
    for (const { kind, revision } of inputsOf(receipt)) {
      if (isPastExpired) {
        expired.delete(revision);
        unsettled.delete(kind);
      } else {
        expired.add(revision);
        unsettled.add(kind);
      }
    }
    if (isPastExpired && unsettled.size === 0) break;
  }
  const receiptRevisions = [...expired].filter((revision) => !inputErasures.isErasedOrMasked(revision));
  return { receiptRevisions, receiptsThrough };
}
