import type { Capability } from '../core/index.js';
import { ForkConversationHandler } from './fork-conversation.js';

/** Copies a conversation's history up to a point into a new conversation. */
export const forks: Capability = { providers: [ForkConversationHandler] };
