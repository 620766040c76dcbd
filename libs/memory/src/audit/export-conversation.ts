import { JsonText, TurnlogError } from '#contracts';
import { Conversations, emptyTip, HandlesQuery, openedPagesOf } from '../core/index.js';
import type { Call, Conversation } from '../core/index.js';
import { archiveVersion, eventLine } from './archive-lines.js';
import { streamNames } from './log-check.js';

@HandlesQuery('exportConversation')
export class ExportConversationHandler {
  constructor(private readonly conversations: Conversations) {}

  async execute(call: Call<'exportConversation'>): Promise<AsyncIterable<JsonText>> {
    return archiveOf(await this.conversations.get(call), call.request.conversationId);
  }
}

@HandlesQuery('exportMemories')
export class ExportMemoriesHandler {
  constructor(private readonly conversations: Conversations) {}

  async execute({ caller, request: { userId } }: Call<'exportMemories'>): Promise<AsyncIterable<JsonText>> {
    const log = await this.conversations.findUserLog(caller.tenant, userId);
    if (log) return archiveOf(log, userId);
    throw new TurnlogError('not_found', 'userId: no memory of this user has been asserted or forgotten.', {
      path: 'userId',
    });
  }
}

/** The archive of a user's log has the user's id in place of a conversation's. */
async function* archiveOf(conversation: Conversation, conversationId: string): AsyncGenerator<JsonText> {
  const { store, streams, state } = conversation;
  // In this order, no receipt can refer to an event that the archive lacks.
  const receipts = (await store.log.readLast(streams.receipts)) ?? emptyTip;
  await conversation.catchUp();
  const { lastErasure, tip } = conversation;
  const heads = { events: tip, receipts };
  const erasures = { events: state.erasures, receipts: state.inputErasures };

  yield JsonText.of({ archive: 'turnlog', version: archiveVersion, conversationId });
  for (const name of streamNames) {
    for await (const page of openedPagesOf(store, streams[name], heads[name].revision)) {
      await conversation.catchUp();
      for (const { stored, opened } of page) {
        if (conversation.lastErasure !== lastErasure) {
          throw new TurnlogError('revision_conflict', 'Text was erased during the export. Export it again.');
        }
        yield JsonText.of(
          eventLine(name, {
            stored,
            opened: erasures[name].isErasedOrMasked(stored.revision) ? undefined : opened,
          }),
        );
      }
    }
  }
  yield JsonText.of({
    end: true,
    headHash: tip.hash.toString('hex'),
    receiptsHeadHash: receipts.hash.toString('hex'),
  });
}
