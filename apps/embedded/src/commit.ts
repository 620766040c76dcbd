import type { JsonObject } from '#client';
import type { EventType } from '#conversation';

/** An event as `listEvents` gives it, without its hash and its text. */
export interface CommittedEvent {
  readonly revision: number;
  readonly type: EventType;
  readonly recordedAt: string;
  readonly actor: string;
  readonly data: JsonObject;
}

/** Events that were appended to one conversation together. */
export interface Commit {
  readonly tenant: string;
  readonly conversationId: string;
  readonly events: readonly CommittedEvent[];
}
