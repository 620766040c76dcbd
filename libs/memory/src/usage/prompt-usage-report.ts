import { dayOf } from '#conversation';
import type { Prompted } from '#store';
import { type Report, undamaged } from '../core/index.js';
import { decodeReceiptEvent } from '../receipts/receipt-events.js';
import { originOf } from '../receipts/receipt-origin.js';

/** Counts the prompts that were recorded here. A deletion leaves the receipts' headers, so a rebuild counts the same. */
export const promptUsageReport: Report = {
  follows: 'receipts',
  async project(store, streams, events) {
    const origin = originOf(store, streams);
    const totals = new Map<string, Prompted>();
    for (const { type, data, recordedAt } of undamaged(events, decodeReceiptEvent)) {
      if (type !== 'PromptRecorded' || data.origin !== origin) continue;
      const { model = '', tokens } = data.selection;
      const day = dayOf(recordedAt);
      const key = `${day} ${model}`;
      const before = totals.get(key);
      totals.set(key, {
        kind: 'prompted',
        tenant: streams.tenant,
        day,
        model,
        prompts: (before?.prompts ?? 0) + 1,
        promptTokensSent: (before?.promptTokensSent ?? 0) + tokens,
        promptTokensSaved: (before?.promptTokensSaved ?? 0) + (data.savedTokens ?? 0),
      });
    }
    return [...totals.values()];
  },
};
