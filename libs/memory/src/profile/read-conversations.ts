import { ignoreNotFound, type RequestOf, type ResponseOf, TurnlogError } from '#contracts';
import { giveWay } from '#pacing';
import type { LastMessagePlace } from '#store';
import { Catalog, numberOf } from '../catalog/catalog.js';
import {
  Conversations,
  HandlesQuery,
  invalidCursor,
  pageSize,
  pageStart,
  PastStates,
  unlessDeleted,
} from '../core/index.js';
import type { Call, Conversation } from '../core/index.js';
import { type ConversationView, conversationView } from './conversation-view.js';

@HandlesQuery('getConversation')
export class GetConversationHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly pastStates: PastStates,
  ) {}

  async execute(call: Call<'getConversation'>): Promise<ConversationView> {
    const conversation = await this.conversations.get(call);
    const state = await this.pastStates.of(conversation, call.request);
    if (state.head.revision === 0)
      throw new TurnlogError('not_found', 'The conversation had not begun by then.');
    const { store, streams, contents } = conversation;
    return conversationView({ store, streams, contents, state });
  }
}

@HandlesQuery('getConversations')
export class GetConversationsHandler {
  constructor(private readonly conversations: Conversations) {}

  async execute({ caller, request }: Call<'getConversations'>): Promise<ResponseOf<'getConversations'>> {
    const conversations: ConversationView[] = [];
    for (const conversationId of new Set(request.conversationIds)) {
      const found = await this.conversations
        .get({ caller, request: { conversationId } })
        .catch(ignoreNotFound);
      const view = found && (await unlessDeleted(found, () => conversationView(found)));
      if (view) conversations.push(view);
      await giveWay();
    }
    return { conversations };
  }
}

@HandlesQuery('listConversations')
export class ListConversationsHandler {
  constructor(private readonly catalog: Catalog) {}

  async execute({ caller, request }: Call<'listConversations'>): Promise<ResponseOf<'listConversations'>> {
    const conversations: ConversationView[] = [];
    for await (const { conversation, cursor } of this.inOrder(caller.tenant, request)) {
      if (conversations.length === pageSize(request)) return { conversations, nextCursor: cursor };
      const view = await unlessDeleted(conversation, () => conversationView(conversation));
      if (view) conversations.push(view);
    }
    return { conversations };
  }

  /** Each conversation comes with the cursor of a page that begins at it. */
  private async *inOrder(
    tenant: string,
    request: RequestOf<'listConversations'>,
  ): AsyncGenerator<{ conversation: Conversation; cursor: string }> {
    if (request.orderBy === 'last_message') {
      const filter = { ...request, start: placeOf(request.cursor) };
      for await (const { conversation, place } of this.catalog.byLastMessage(tenant, filter))
        yield { conversation, cursor: `${place.lastMessageAt}-${place.streamId}` };
      return;
    }
    for await (const conversation of this.catalog.list(tenant, { ...request, start: pageStart(request) }))
      yield { conversation, cursor: String(numberOf(conversation)) };
  }
}

function placeOf(cursor: string | undefined): LastMessagePlace | undefined {
  if (cursor === undefined) return undefined;
  const [, time, streamId] = /^(\d{1,15})-(\d{1,15})$/.exec(cursor) ?? [];
  if (time === undefined) throw invalidCursor();
  return { lastMessageAt: Number(time), streamId: Number(streamId) };
}
