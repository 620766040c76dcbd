import type { Capability } from '../core/index.js';
import { ExportConversationHandler, ExportMemoriesHandler } from './export-conversation.js';
import { ExportUserHandler } from './export-user.js';
import { ImportArchiveHandler, ImportMemoriesHandler } from './import-archive.js';
import { FollowEventsHandler, ListEventsHandler } from './read-events.js';
import { VerifyHandler } from './verify.js';

/** Reads, verifies and exports the log itself. */
export const audit: Capability = {
  providers: [
    ListEventsHandler,
    FollowEventsHandler,
    VerifyHandler,
    ExportConversationHandler,
    ImportArchiveHandler,
    ExportUserHandler,
    ExportMemoriesHandler,
    ImportMemoriesHandler,
  ],
};
