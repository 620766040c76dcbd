import { invalidField, JsonText, type ResponseOf } from '#contracts';
import { instructionsTurn, publicId, saveUiReply, shownIn, type Turn } from '#conversation';
import { isUi, parseMessage, uiFormat } from '#messages';
import { giveWay } from '#pacing';
import {
  batchesOf,
  Commits,
  Conversations,
  HandlesCommand,
  HandlesQuery,
  isMessageEvent,
  maxPageBytes,
  pageOf,
  pageStart,
  storedWithUiCopies,
} from '../core/index.js';
import type { Call, Conversation } from '../core/index.js';
import { receiptRevisionOf } from '../receipts/receipt-log.js';

type UiMessageView = ResponseOf<'listUiMessages'>['messages'][number];

/** Turns are read in batches, so that a page which ends early has not read far past its end. */
const turnsPerRead = 32;

@HandlesQuery('listUiMessages')
export class ListUiMessagesHandler {
  constructor(private readonly conversations: Conversations) {}

  async execute(call: Call<'listUiMessages'>): Promise<ResponseOf<'listUiMessages'>> {
    const { request } = call;
    const conversation = await this.conversations.get(call);
    const { head, transcript } = conversation.state;
    const { historyRevision } = head;
    const standing = request.newestFirst
      ? transcript.standingBackFrom(pageStart(request) ?? Infinity, instructionsTurn)
      : transcript.standing(pageStart(request) ?? instructionsTurn);
    const { items, nextCursor } = pageOf(standing, request, ({ turn }) => turn);

    const messages: UiMessageView[] = [];
    let bytes = 0;
    for await (const { turn, views } of viewsOf(conversation, items)) {
      if (bytes > maxPageBytes) return { messages, historyRevision, nextCursor: String(turn) };
      for (const view of request.newestFirst ? views.reverse() : views) {
        messages.push(view);
        bytes += view.message.text.length;
      }
    }
    return { messages, historyRevision, nextCursor };
  }
}

async function* viewsOf(
  conversation: Conversation,
  turns: readonly Turn[],
): AsyncGenerator<{ turn: number; views: UiMessageView[] }> {
  const { state } = conversation;
  for (const batch of batchesOf(turns, turnsPerRead)) {
    const stored = await storedWithUiCopies(conversation, batch);
    for (const own of batch) {
      const { turn, messages } = own;
      // Instructions are not for a browser to see, unless they came from one.
      const shown = shownIn(state, own, stored).filter(
        ({ start }) => turn !== instructionsTurn || isUi(stored.get(messages[start]!.revision)!),
      );
      const views = shown.map(({ ui, end }) => ({
        turn,
        lastMessageId: publicId(state, 'message', messages[end - 1]!.messageId),
        message: new JsonText(ui.json),
      }));
      yield { turn, views };
    }
    await giveWay();
  }
}

@HandlesCommand('saveUiReply')
export class SaveUiReplyHandler {
  constructor(private readonly commits: Commits) {}

  async execute(call: Call<'saveUiReply'>): Promise<ResponseOf<'saveUiReply'>> {
    const ui = parseMessage(uiFormat, call.request.message.text);
    if (!isUi(ui) || ui.role !== 'assistant')
      throw invalidField('message', 'expected a UIMessage with `parts` and the role "assistant".');
    const { events } = await this.commits.change(call, {
      decide: async (conversation) => {
        const { state } = conversation;
        const receipt = (await receiptRevisionOf(conversation, call.request.receiptId))!;
        const { event } = (await conversation.contents.readOne(state.replies.get(receipt)?.at(-1))) ?? {};
        const turn = event && isMessageEvent(event) ? state.transcript.get(event.data.turn) : undefined;
        if (!turn) return [];
        return saveUiReply(state, { turn, receipt, ui }, await storedWithUiCopies(conversation, [turn]));
      },
    });
    return { saved: events.length > 0 };
  }
}
