import type { ResponseOf } from '#contracts';
import { Catalog } from '../catalog/catalog.js';
import { type Call, Conversations, HandlesQuery } from '../core/index.js';
import { hitsOf } from './hits.js';
import { Recall } from './recall.js';

const defaultLimit = 10;

@HandlesQuery('searchConversation')
export class SearchConversationHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly recall: Recall,
  ) {}

  async execute(call: Call<'searchConversation'>): Promise<ResponseOf<'searchConversation'>> {
    const { query, limit = defaultLimit } = call.request;
    const conversation = await this.conversations.get(call);
    return hitsOf(await this.recall.find({ conversations: () => [conversation], query, limit }), limit);
  }
}

@HandlesQuery('searchUser')
export class SearchUserHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly recall: Recall,
  ) {}

  async execute(call: Call<'searchUser'>): Promise<ResponseOf<'searchUser'>> {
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
