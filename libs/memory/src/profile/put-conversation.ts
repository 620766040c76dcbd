import type { RequestOf } from '#contracts';
import {
  assignUser,
  changeMetadata,
  changeSettings,
  instructionsTurn,
  type Proposed,
  replaceInstructions,
} from '#conversation';
import { runCounting } from '#threads';
import {
  type Call,
  Commits,
  type Conversation,
  HandlesCommand,
  storedMessages,
  tenantOverrides,
  userIdOf,
} from '../core/index.js';
import { type ConversationView, conversationView } from './conversation-view.js';
import { permittedPatch } from './retention-scopes.js';

@HandlesCommand('putConversation', {
  withoutStoredText: (answer, { userId, metadata, instructions }) => ({
    ...answer,
    userId: userId ?? undefined,
    title: undefined,
    metadata: metadata ?? undefined,
    instructions: instructions ?? undefined,
    forkedFrom: undefined,
    failures: [],
  }),
})
export class PutConversationHandler {
  constructor(private readonly commits: Commits) {}

  async execute(call: Call<'putConversation'>): Promise<ConversationView> {
    const { conversation } = await this.commits.write(call, {
      decide: async (found) => {
        const { caller, request } = call;
        const tenant = await tenantOverrides(found.store, caller.tenant);
        const settings = permittedPatch(caller, { tenant, own: found.state.head.settings }, request.settings);
        return changesTo(found, { ...request, settings });
      },
    });
    return conversationView(conversation);
  }
}

async function changesTo(
  conversation: Conversation,
  request: RequestOf<'putConversation'>,
): Promise<Proposed[]> {
  const { state } = conversation;
  const { userId, metadata, instructions, settings } = request;
  const storedMetadata = await conversation.contents.readOne(state.head.metadataRevision);
  const opening = await storedMessages(
    conversation,
    state.transcript.numbered(instructionsTurn, instructionsTurn),
  );
  return [
    ...assignUser(await userIdOf(conversation), userId),
    ...changeMetadata(storedMetadata?.json, metadata === null ? 'null' : metadata?.text),
    ...changeSettings(state, settings),
    ...(instructions === undefined
      ? []
      : await runCounting(() => replaceInstructions(state, instructions, opening))),
  ];
}
