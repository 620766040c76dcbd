import { hasErrorCode } from '#contracts';
import type { ConversationStreams } from '#store';

const sources = new WeakMap<Error, ConversationStreams>();

/** For a job over many conversations: notes which one an error came from, and throws it on as it is. */
export function rethrowFrom(streams: ConversationStreams, error: unknown): never {
  // An outage is no conversation's fault, and many calls may share its error.
  if (error instanceof Error && !hasErrorCode(error, 'store_unavailable')) sources.set(error, streams);
  throw error;
}

/** Published for an error that has no caller to receive it. The work that failed is tried again. */
export class BackgroundFailed {
  constructor(
    readonly during: string,
    readonly error: unknown,
    /** Those of the conversation that the work was for, if it was for one. */
    readonly streams = error instanceof Error ? sources.get(error) : undefined,
  ) {}
}
