import type { ResponseOf } from '#contracts';
import { Catalog, numberOf } from '../catalog/catalog.js';
import { Conversations, HandlesQuery, pageSize, pageStart, TenantSettings } from '../core/index.js';
import type { Call } from '../core/index.js';
import { type ConversationView, conversationView } from './conversation-view.js';

@HandlesQuery('getConversation')
export class GetConversationHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly settings: TenantSettings,
  ) {}

  async execute(call: Call<'getConversation'>): Promise<ConversationView> {
    const conversation = await this.conversations.get(call);
    return conversationView(conversation, await this.settings.of(conversation));
  }
}

@HandlesQuery('listConversations')
export class ListConversationsHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly settings: TenantSettings,
  ) {}

  async execute({ caller, request }: Call<'listConversations'>): Promise<ResponseOf<'listConversations'>> {
    const conversations: ConversationView[] = [];
    for await (const conversation of this.catalog.list(caller.tenant, {
      ...request,
      start: pageStart(request),
    })) {
      if (conversations.length === pageSize(request))
        return { conversations, nextCursor: String(numberOf(conversation)) };
      conversations.push(await conversationView(conversation, await this.settings.of(conversation)));
    }
    return { conversations };
  }
}
