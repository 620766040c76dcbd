import type { Capability } from '../core/index.js';
import { PutConversationHandler } from './put-conversation.js';
import {
  GetConversationHandler,
  GetConversationsHandler,
  ListConversationsHandler,
} from './read-conversations.js';
import { GetSettingsHandler, PutSettingsHandler } from './settings.js';
import { UpdateMetadataHandler } from './update-metadata.js';

/** A conversation's user, metadata, instructions and settings, and its tenant's settings. */
export const profile: Capability = {
  providers: [
    PutConversationHandler,
    UpdateMetadataHandler,
    GetConversationHandler,
    GetConversationsHandler,
    ListConversationsHandler,
    GetSettingsHandler,
    PutSettingsHandler,
  ],
};
