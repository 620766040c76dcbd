import { TurnlogError } from '#contracts';
import { isConversation } from '#conversation';
import { type Call, Conversations, HandlesQuery, Ports } from '../core/index.js';
import { type ConversationView, conversationView } from '../profile/conversation-view.js';

/** The server's log names a stream, because a conversation's id may be personal data. */
@HandlesQuery('resolveStream')
export class ResolveStreamHandler {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
  ) {}

  async execute({ caller, request }: Call<'resolveStream'>): Promise<ConversationView> {
    const streams = await this.ports.store.directory.named(caller.tenant, request.stream);
    const conversation = streams && (await this.conversations.at(streams));
    if (conversation?.exists && isConversation(conversation.state)) return conversationView(conversation);
    throw new TurnlogError(
      'not_found',
      "stream: no conversation of this tenant has that stream. It may be deleted, or be another tenant's.",
      { path: 'stream' },
    );
  }
}
