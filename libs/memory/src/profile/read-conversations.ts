import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import type { ResponseOf } from '#contracts';
import { ApiQuery } from '../api/call.js';
import { pageSize, pageStart } from '../api/paging.js';
import { Conversations } from '../conversations/conversations.js';
import { Catalog, numberOf } from './catalog.js';
import { conversationView, type ConversationView } from './conversation-view.js';
import { TenantSettings } from './tenant-settings.js';

export class GetConversation extends ApiQuery<'getConversation'> {}

@QueryHandler(GetConversation)
export class GetConversationHandler implements IQueryHandler<GetConversation> {
  constructor(
    private readonly conversations: Conversations,
    private readonly settings: TenantSettings,
  ) {}

  async execute({ call }: GetConversation): Promise<ConversationView> {
    const conversation = await this.conversations.get(call);
    return conversationView(conversation, await this.settings.of(conversation));
  }
}

export class ListConversations extends ApiQuery<'listConversations'> {}

@QueryHandler(ListConversations)
export class ListConversationsHandler implements IQueryHandler<ListConversations> {
  constructor(
    private readonly catalog: Catalog,
    private readonly settings: TenantSettings,
  ) {}

  async execute({ call: { caller, request } }: ListConversations): Promise<ResponseOf<'listConversations'>> {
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
