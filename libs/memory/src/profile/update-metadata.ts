import { patchMetadata } from '#conversation';
import { type Call, Commits, HandlesCommand } from '../core/index.js';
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
  constructor(private readonly commits: Commits) {}

  /** It never creates a conversation, so a title that comes late does not bring a deleted chat back. */
  async execute(call: Call<'updateMetadata'>): Promise<ConversationView> {
    const { conversation } = await this.commits.change(call, {
      decide: async ({ contents, state }) => {
        const stored = await contents.readOne(state.head.metadataRevision);
        return patchMetadata(stored?.json, call.request.metadata.text);
      },
    });
    return conversationView(conversation);
  }
}
