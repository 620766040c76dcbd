import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { RequestOf } from '#contracts';
import {
  assignUser,
  changeMetadata,
  changeSettings,
  instructionsTurn,
  type Proposed,
  replaceInstructions,
} from '#conversation';
import { ApiCommand } from '../api/call.js';
import { countInSteps } from '../api/count-in-steps.js';
import { Commits } from '../conversations/commits.js';
import type { Conversation } from '../conversations/conversation.js';
import { storedMessages, userIdOf } from '../conversations/texts.js';
import { conversationView, type ConversationView } from './conversation-view.js';
import { permittedPatch } from './retention-scopes.js';
import { TenantSettings } from './tenant-settings.js';

export class PutConversation extends ApiCommand<'putConversation'> {}

@CommandHandler(PutConversation)
export class PutConversationHandler implements ICommandHandler<PutConversation> {
  constructor(
    private readonly commits: Commits,
    private readonly settings: TenantSettings,
  ) {}

  async execute({ call }: PutConversation): Promise<ConversationView> {
    const { conversation } = await this.commits.write(call, {
      decide: async (found) => {
        const { caller, request } = call;
        const tenant = await this.settings.overrides(caller.tenant);
        const settings = permittedPatch(caller, { tenant, own: found.state.head.settings }, request.settings);
        return changesTo(found, { ...request, settings });
      },
    });
    return conversationView(conversation, await this.settings.of(conversation));
  }
}

async function changesTo(
  conversation: Conversation,
  request: RequestOf<'putConversation'>,
): Promise<Proposed[]> {
  const { state } = conversation;
  const { userId, metadata, instructions, settings } = request;
  const storedMetadata = await conversation.readOne(state.head.metadataRevision);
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
      : await countInSteps(() => replaceInstructions(state, instructions, opening))),
  ];
}
