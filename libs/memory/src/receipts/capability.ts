import type { Capability } from '../core/index.js';
import { BorrowedSources } from './borrowed-sources.js';
import { ListReceiptsHandler } from './list-receipts.js';
import { SummaryUses } from './receipt-log.js';
import { ReceiptRecorder } from './receipt-recorder.js';
import { receiptsProjection } from './receipts-projection.js';

/** Keeps the record of what each prompt held, in a stream beside the conversation's own. */
export const receipts: Capability = {
  providers: [SummaryUses, BorrowedSources, ReceiptRecorder, ListReceiptsHandler],
  projections: [receiptsProjection],
};
