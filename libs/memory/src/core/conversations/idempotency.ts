import { createHmac } from 'node:crypto';
import { type OperationName, TurnlogError, writeJson } from '#contracts';
import type { Recorded, RequestMark } from '#conversation';
import { decodeEvent } from '../log/event-codec.js';
import { openEvents } from '../log/read-stream.js';
import type { Conversation } from './conversation.js';

export interface Idempotent {
  readonly key: string;
  /** What must be equal for a request to count as a repeat. */
  readonly request: unknown;
}

export function idempotent(
  operation: OperationName,
  {
    idempotencyKey,
    conversationId: _conversationId,
    ...fields
  }: { idempotencyKey?: string; conversationId?: string },
): Idempotent | undefined {
  return idempotencyKey === undefined ? undefined : { key: idempotencyKey, request: [operation, fields] };
}

export function keyReused(): TurnlogError {
  const detail = 'This Idempotency-Key was used for a different request. Use a new key for a new request.';
  return new TurnlogError('idempotency_conflict', detail, { path: 'idempotencyKey' });
}

/** A request with a key. The key is recorded in the events, so it holds across restarts and instances. */
export class IdempotentRequest {
  private readonly keyDigest: string;

  constructor(
    private readonly conversation: Conversation,
    private readonly sent: Idempotent,
  ) {
    this.keyDigest = conversation.store.directory
      .digest(conversation.streams.tenant, sent.key)
      .toString('base64url', 0, 12);
  }

  mark(keys: readonly Buffer[], eventCount: number): RequestMark {
    return { keyDigest: this.keyDigest, fingerprint: this.fingerprint(keys), eventCount };
  }

  /** What the request recorded when it first came, if it has come before. */
  async earlierEvents(now: number): Promise<Recorded[] | undefined> {
    const earlier = this.conversation.state.requests.find(this.keyDigest, now);
    if (!earlier) return undefined;
    const { revision, eventCount, fingerprint } = earlier;
    const revisions = Array.from({ length: eventCount }, (_, index) => revision - eventCount + 1 + index);
    const { store, streams } = this.conversation;
    const events = await openEvents(store, streams.events, revisions);
    const keys = events.filter(({ stored }) => stored.sealed).map(({ opened }) => opened?.key);
    // Once any of it is erased there is nothing to compare with, and a late retry must not bring it back.
    if (keys.every((key) => key !== undefined) && this.fingerprint(keys) !== fingerprint) throw keyReused();
    return events.map(({ stored }) => decodeEvent(stored));
  }

  private fingerprint(keys: readonly Buffer[]): string {
    const hmac = createHmac('sha256', Buffer.concat(keys)).update(writeJson(this.sent.request));
    return hmac.digest().toString('base64url', 0, 12);
  }
}
