import type { Capability } from '../core/index.js';
import { ImportConversationsHandler } from './import-conversations.js';

/** Takes in chats from other systems, in steps that can be resumed. */
export const imports: Capability = {
  providers: [ImportConversationsHandler],
};
