import { TurnlogError } from '#contracts';
import { patchMetadata } from '#conversation';
import { type Call, Commits, HandlesCommand, Ports } from '../core/index.js';
import { type ConversationView, conversationView } from './conversation-view.js';

@HandlesCommand('updateMetadata', {
  withoutStoredText: (answer) => ({
    ...answer,
    userId: undefined,
    title: undefined,
    metadata: undefined,
    instructions: undefined,
    forkedFrom: undefined,
    failures: [],
  }),
})
export class UpdateMetadataHandler {
  constructor(
    private readonly ports: Ports,
    private readonly commits: Commits,
  ) {}

  /** It never creates a conversation, so a title that comes late does not bring a deleted chat back. */
  async execute(call: Call<'updateMetadata'>): Promise<ConversationView> {
    const { conversation } = await this.commits.change(call, {
      decide: async ({ contents, state }) => {
        const stored = await contents.readOne(state.head.metadataRevision);
        const events = patchMetadata(stored?.json, call.request.metadata.text);
        // Patches add up, and the whole must stay something that one request could replace.
        const { requestBytes } = this.ports.limits;
        if (events.every(({ content = '' }) => Buffer.byteLength(content) <= requestBytes)) return events;
        const detail = `metadata: with the stored fields it would be over ${requestBytes} bytes. Remove some.`;
        throw new TurnlogError('too_large', detail, { path: 'metadata' });
      },
    });
    return conversationView(conversation);
  }
}
