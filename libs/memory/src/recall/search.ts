import { ignoreNotFound, type ResponseOf, TurnlogError } from '#contracts';
import { Catalog } from '../catalog/catalog.js';
import { type Call, type Conversation, Conversations, HandlesQuery, PastStates } from '../core/index.js';
import { hitsOf } from './hits.js';
import { Recall } from './recall.js';

const defaultLimit = 10;
/** A search of a user begins again when a conversation is deleted while it is read. */
const maxAttempts = 10;

@HandlesQuery('searchConversation')
export class SearchConversationHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly pastStates: PastStates,
    private readonly recall: Recall,
  ) {}

  async execute(call: Call<'searchConversation'>): Promise<ResponseOf<'searchConversation'>> {
    const { query, limit = defaultLimit, highlight, includeCopies } = call.request;
    const conversation = await this.conversations.get(call);
    const state = await this.pastStates.of(conversation, call.request);
    const past = state === conversation.state ? undefined : state;
    const searched = { conversations: () => [conversation], query, limit, includeCopies, past };
    return hitsOf(await this.recall.find(searched), { limit, highlight });
  }
}

@HandlesQuery('searchUser')
export class SearchUserHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly recall: Recall,
  ) {}

  async execute(call: Call<'searchUser'>): Promise<ResponseOf<'searchUser'>> {
    const { userId, query, limit = defaultLimit, highlight, includeCopies } = call.request;
    const { tenant } = call.caller;
    const search = async (): Promise<ResponseOf<'searchUser'>> => {
      const conversations = (): AsyncIterable<Conversation> => this.catalog.list(tenant, { userId });
      return hitsOf(await this.recall.find({ conversations, query, limit, includeCopies }), {
        limit,
        highlight,
      });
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
