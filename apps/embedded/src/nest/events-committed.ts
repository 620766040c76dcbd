import type { Commit, CommittedEvent } from '../commit.js';

/** Published on the app's `EventBus` after each commit that this process makes to a conversation. */
export class EventsCommitted implements Commit {
  constructor(
    readonly tenant: string,
    readonly conversationId: string,
    readonly events: readonly CommittedEvent[],
  ) {}
}
