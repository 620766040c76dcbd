import type { Capability } from '../core/index.js';
import { PutConversationHandler } from './put-conversation.js';
import { GetConversationHandler, ListConversationsHandler } from './read-conversations.js';
import { GetSettingsHandler, PutSettingsHandler } from './settings.js';

/** A conversation's user, metadata, instructions and settings, and its tenant's settings. */
export const profile: Capability = {
  providers: [
    PutConversationHandler,
    GetConversationHandler,
    ListConversationsHandler,
    GetSettingsHandler,
    PutSettingsHandler,
  ],
};
