import { ignoreNotFound, type ResponseOf, TurnlogError } from '#contracts';
import { Catalog } from '../catalog/catalog.js';
import { type Call, type Conversation, Conversations, HandlesQuery } from '../core/index.js';
import { hitsOf } from './hits.js';
import { Recall } from './recall.js';

const defaultLimit = 10;
/** A search of a user begins again when a conversation is deleted while it is read. */
const maxAttempts = 10;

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
    const search = async (): Promise<ResponseOf<'searchUser'>> => {
      const conversations = (): AsyncIterable<Conversation> => this.catalog.list(tenant, { userId });
      return hitsOf(await this.recall.find({ conversations, query, limit }), limit);
    };
    for (let attempt = 0; attempt < maxAttempts; attempt++) {
      const answer = await search().catch(ignoreNotFound);
      if (answer) return answer;
    }
    throw new TurnlogError(
      'store_unavailable',
      "The user's conversations keep being deleted. Try again shortly.",
    );
  }
}
