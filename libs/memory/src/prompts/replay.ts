import { allBorrowed, renderSelection, revisionsOf } from '#context';
import { JsonText, type ResponseOf } from '#contracts';
import type { RenderedPrompt } from '#messages';
import { runCounting } from '#threads';
import { type Call, type Conversation, Conversations, HandlesQuery } from '../core/index.js';
import { BorrowedSources, conversationIdsOf, type Sources } from '../receipts/borrowed-sources.js';
import { promptDigest } from '../receipts/prompt-digest.js';
import { inputsFrom, readInputs } from '../receipts/prompt-inputs.js';
import type { Receipt } from '../receipts/receipt-events.js';
import { findReceipt } from '../receipts/receipt-log.js';
import { promptView, receiptView } from '../receipts/receipt-view.js';
import { messageViews } from '../turns/turn-view.js';
import { readBorrowed } from './borrowed-contents.js';
import { promptContents } from './prompt-contents.js';

export interface Replayed {
  readonly rendered: RenderedPrompt;
  readonly tools?: string;
  readonly exact: boolean;
}

/** Renders what the receipt says was chosen. It chooses nothing, and calls no model. */
export async function replay(
  conversation: Conversation,
  receipt: Receipt,
  sources: Sources,
): Promise<Replayed> {
  const { state } = conversation;
  const lastErasures = (): string =>
    [conversation, ...sources.values()].map(({ lastErasure }) => lastErasure).join();
  const erasuresBefore = lastErasures();
  const { selection, digest } = receipt.data;
  const stored = await readInputs(conversation, receipt);
  const inputs = inputsFrom(stored);
  const contents = await conversation.contents.read(revisionsOf(selection));
  const converted = promptContents(state, contents);
  const borrowed = await readBorrowed(allBorrowed(selection), (streamId) => sources.get(streamId));
  const rendered = await runCounting(() =>
    renderSelection(selection, state.head.tag, inputs, converted, { borrowedContents: borrowed.converted }),
  );
  // An erasure meanwhile may have taken some of this text.
  if (lastErasures() !== erasuresBefore) return replay(conversation, receipt, sources);
  const { tools } = inputs;
  const exact =
    promptDigest(
      { selection, rendered, tools, contents, borrowed: borrowed.stored },
      stored.map(({ key }) => key),
    ) === digest;
  return { rendered, tools, exact };
}

@HandlesQuery('getReceipt')
export class GetReceiptHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly sources: BorrowedSources,
  ) {}

  async execute(call: Call<'getReceipt'>): Promise<ResponseOf<'getReceipt'>> {
    const conversation = await this.conversations.get(call);
    const { state } = conversation;
    const receipt = await findReceipt(conversation, call.request.receiptId);
    const sources = await this.sources.finderFor(conversation)(receipt.data.selection);
    const ids = await conversationIdsOf(sources);
    const { rendered, tools, exact } = await replay(conversation, receipt, sources);
    const revisions = state.replies.get(receipt.revision) ?? [];
    const replies = await conversation.contents.read(revisions);
    return {
      receipt: receiptView(state, receipt, ids),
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
