import { type ConversationIds, describeSelection, type Selection } from '#context';
import { JsonText, type ResponseOf, timeOf } from '#contracts';
import { publicId, type Tagged } from '#conversation';
import type { RenderedPrompt } from '#messages';
import type { Receipt } from './receipt-events.js';

export type ReceiptView = ResponseOf<'buildContext'>['receipt'];

/** The receipt of a prompt that was not recorded. */
export function unrecordedView(
  state: Tagged,
  { revision, selection }: { revision: number; selection: Selection },
  { recordedAt, actor }: { recordedAt: number; actor: string },
  ids: ConversationIds,
): ReceiptView {
  return {
    revision,
    recordedAt: timeOf(recordedAt),
    actor,
    ...describeSelection(selection, state.head.tag, ids),
  };
}

export function receiptView(state: Tagged, receipt: Receipt, ids: ConversationIds): ReceiptView {
  return {
    receiptId: publicId(state, 'receipt', receipt.revision),
    ...unrecordedView(state, receipt.data, receipt, ids),
  };
}

export function promptView(
  { messages, system }: RenderedPrompt,
  /** The same messages, where the caller has them already. */
  texts: readonly JsonText[] = messages.map((json) => new JsonText(json)),
): { messages: JsonText[]; system?: JsonText } {
  return { messages: [...texts], system: system === undefined ? undefined : new JsonText(system) };
}
