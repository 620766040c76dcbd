import type { Capability } from '../core/index.js';
import { dueIndexing, IndexMessagesHandler } from './index-messages.js';
import { Recall } from './recall.js';
import { SearchConversationHandler, SearchUserHandler } from './search.js';

/** Indexes messages, and finds them by keywords and by meaning. */
export const recall: Capability = {
  providers: [Recall, IndexMessagesHandler, SearchConversationHandler, SearchUserHandler],
  dueWork: [dueIndexing],
};
