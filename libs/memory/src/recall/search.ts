import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import type { ResponseOf } from '#contracts';
import { ApiQuery } from '../api/call.js';
import { Conversations } from '../conversations/conversations.js';
import { Catalog } from '../profile/catalog.js';
import { hitsOf } from './hits.js';
import { Recall } from './recall.js';

const defaultLimit = 10;

export class SearchConversation extends ApiQuery<'searchConversation'> {}

@QueryHandler(SearchConversation)
export class SearchConversationHandler implements IQueryHandler<SearchConversation> {
  constructor(
    private readonly conversations: Conversations,
    private readonly recall: Recall,
  ) {}

  async execute({ call }: SearchConversation): Promise<ResponseOf<'searchConversation'>> {
    const { query, limit = defaultLimit } = call.request;
    const conversation = await this.conversations.get(call);
    return hitsOf(await this.recall.find({ conversations: () => [conversation], query, limit }), limit);
  }
}

export class SearchUser extends ApiQuery<'searchUser'> {}

@QueryHandler(SearchUser)
export class SearchUserHandler implements IQueryHandler<SearchUser> {
  constructor(
    private readonly catalog: Catalog,
    private readonly recall: Recall,
  ) {}

  async execute({ call }: SearchUser): Promise<ResponseOf<'searchUser'>> {
    const { userId, query, limit = defaultLimit } = call.request;
    const { tenant } = call.caller;
    const found = await this.recall.find({
      conversations: () => this.catalog.list(tenant, { userId }),
      query,
      limit,
    });
    return hitsOf(found, limit);
  }
}
