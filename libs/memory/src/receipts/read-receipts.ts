import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import { invalidField, JsonText, type RequestOf, type ResponseOf, TurnlogError } from '#contracts';
import { findSummary, versionsOf } from '#conversation';
import { ApiQuery } from '../api/call.js';
import { pageSize, pageStart } from '../api/paging.js';
import type { Conversation } from '../conversations/conversation.js';
import { Conversations } from '../conversations/conversations.js';
import { Ports } from '../ports.js';
import { messageViews } from '../turns/turn-view.js';
import { BlastRadius } from './blast-radius.js';
import { ReceiptLog, type ReceiptRun } from './receipt-log.js';
import { promptView, receiptView, type ReceiptView } from './receipt-view.js';
import { replay } from './replay.js';

export class ListReceipts extends ApiQuery<'listReceipts'> {}

@QueryHandler(ListReceipts)
export class ListReceiptsHandler implements IQueryHandler<ListReceipts> {
  constructor(
    private readonly conversations: Conversations,
    private readonly receipts: ReceiptLog,
    private readonly blastRadius: BlastRadius,
  ) {}

  async execute({ call }: ListReceipts): Promise<ResponseOf<'listReceipts'>> {
    const { request } = call;
    const conversation = await this.conversations.get(call);
    const span = await this.receipts.during(conversation, request);
    const receipts: ReceiptView[] = [];
    const runs = (await this.carrying(conversation, request)) ?? [span];
    const start = pageStart(request);
    for (const run of request.newestFirst ? runs.toReversed() : runs) {
      const [first, last] = [Math.max(run.first, span.first), Math.min(run.last, span.last)];
      const found = request.newestFirst
        ? this.receipts.backWithin(conversation, { first, last: Math.min(last, start ?? last) })
        : this.receipts.within(conversation, { first: Math.max(first, start ?? first), last });
      for await (const receipt of found) {
        if (receipts.length === pageSize(request)) return { receipts, nextCursor: String(receipt.revision) };
        receipts.push(receiptView(conversation.state, receipt));
      }
    }
    return { receipts };
  }

  private async carrying(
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
    if (published.length > 0) return this.blastRadius.runs(conversation, published);
    throw new TurnlogError('not_found', 'summaryRevision: the summary has no such revision.', {
      path: 'summaryRevision',
    });
  }
}

export class GetReceipt extends ApiQuery<'getReceipt'> {}

@QueryHandler(GetReceipt)
export class GetReceiptHandler implements IQueryHandler<GetReceipt> {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly receipts: ReceiptLog,
  ) {}

  async execute({ call }: GetReceipt): Promise<ResponseOf<'getReceipt'>> {
    const conversation = await this.conversations.get(call);
    const { state } = conversation;
    const receipt = await this.receipts.find(conversation, call.request.receiptId);
    const { rendered, tools, exact } = await replay(this.ports.store, conversation, receipt);
    const revisions = state.replies.get(receipt.revision) ?? [];
    const replies = await conversation.read(revisions);
    return {
      receipt: receiptView(state, receipt),
      ...promptView(rendered),
      tools: tools === undefined ? undefined : new JsonText(tools),
      replies: messageViews(
        state,
        revisions.flatMap((revision) => replies.get(revision) ?? []),
      ),
      exact,
    };
  }
}
