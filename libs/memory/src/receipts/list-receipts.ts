import { invalidField, type RequestOf, type ResponseOf, TurnlogError } from '#contracts';
import { findSummary, versionsOf } from '#conversation';
import { Conversations, HandlesQuery, pageSize, pageStart } from '../core/index.js';
import type { Call, Conversation } from '../core/index.js';
import { BorrowedSources, conversationIdsOf } from './borrowed-sources.js';
import { receiptsDuring, receiptsNewestFirst, receiptsWithin, SummaryUses } from './receipt-log.js';
import type { ReceiptRun } from './receipt-log.js';
import { type ReceiptView, receiptView } from './receipt-view.js';

@HandlesQuery('listReceipts')
export class ListReceiptsHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly summaryUses: SummaryUses,
    private readonly sources: BorrowedSources,
  ) {}

  async execute(call: Call<'listReceipts'>): Promise<ResponseOf<'listReceipts'>> {
    const { request } = call;
    const conversation = await this.conversations.get(call);
    const span = await receiptsDuring(conversation, request);
    const receipts: ReceiptView[] = [];
    const runs = (await this.usingSummary(conversation, request)) ?? [span];
    const start = pageStart(request);
    const sourcesOf = this.sources.finderFor(conversation);
    for (const run of request.newestFirst ? runs.toReversed() : runs) {
      const [first, last] = [Math.max(run.first, span.first), Math.min(run.last, span.last)];
      const found = request.newestFirst
        ? receiptsNewestFirst(conversation, { first, last: Math.min(last, start ?? last) })
        : receiptsWithin(conversation, { first: Math.max(first, start ?? first), last });
      for await (const receipt of found) {
        if (receipts.length === pageSize(request)) return { receipts, nextCursor: String(receipt.revision) };
        const ids = await conversationIdsOf(await sourcesOf(receipt.data.selection));
        receipts.push(receiptView(conversation.state, receipt, ids));
      }
    }
    return { receipts };
  }

  private async usingSummary(
    conversation: Conversation,
    { summaryId, summaryRevision }: RequestOf<'listReceipts'>,
  ): Promise<ReceiptRun[] | undefined> {
    if (summaryId === undefined) {
      if (summaryRevision !== undefined) throw invalidField('summaryRevision', 'needs a summaryId.');
      return undefined;
    }
    const published = versionsOf(findSummary(conversation.state, summaryId))
      .filter((version) => version.summaryRevision === (summaryRevision ?? version.summaryRevision))
      .map(({ revision }) => revision);
    if (published.length > 0) return this.summaryUses.receipts(conversation, published);
    throw new TurnlogError('not_found', 'summaryRevision: the summary has no such revision.', {
      path: 'summaryRevision',
    });
  }
}
