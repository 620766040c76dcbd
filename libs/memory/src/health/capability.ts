import type { Capability } from '../core/index.js';
import { failuresReport } from './failures-report.js';
import { ListFailingConversationsHandler } from './list-failing-conversations.js';
import { ResolveStreamHandler } from './resolve-stream.js';

/** Finds the conversations whose background work is failing. */
export const health: Capability = {
  providers: [ListFailingConversationsHandler, ResolveStreamHandler],
  reports: [failuresReport],
};
