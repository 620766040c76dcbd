import type { ResponseOf } from '#contracts';
import { Catalog, numberOf } from '../catalog/catalog.js';
import { type Call, Conversations, HandlesQuery, pageSize, pageStart, unlessDeleted } from '../core/index.js';
import { type ConversationView, conversationView } from './conversation-view.js';

@HandlesQuery('getConversation')
export class GetConversationHandler {
  constructor(private readonly conversations: Conversations) {}

  async execute(call: Call<'getConversation'>): Promise<ConversationView> {
    const conversation = await this.conversations.get(call);
    return conversationView(conversation);
  }
}

@HandlesQuery('listConversations')
export class ListConversationsHandler {
  constructor(private readonly catalog: Catalog) {}

  async execute({ caller, request }: Call<'listConversations'>): Promise<ResponseOf<'listConversations'>> {
    const conversations: ConversationView[] = [];
    for await (const conversation of this.catalog.list(caller.tenant, {
      ...request,
      start: pageStart(request),
    })) {
      if (conversations.length === pageSize(request))
        return { conversations, nextCursor: String(numberOf(conversation)) };
      const view = await unlessDeleted(conversation, () => conversationView(conversation));
      if (view) conversations.push(view);
    }
    return { conversations };
  }
}
