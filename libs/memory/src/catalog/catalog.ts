import { Injectable } from '@nestjs/common';
import { maxPageSize } from '#contracts';
import { giveWay } from '#pacing';
import type { ConversationStreams } from '#store';
import { type Conversation, Conversations, Ports, Projector } from '../core/index.js';

export interface CatalogFilter {
  readonly userId?: string;
  readonly since?: number;
  readonly until?: number;
  /** The number of the first conversation wanted, as `numberOf` gives it. */
  readonly start?: number;
}

export function numberOf(conversation: Conversation): number {
  return conversation.streams.events.id;
}

/** A tenant's conversations, newest first. It includes every write that was acknowledged before the call. */
@Injectable()
export class Catalog {
  constructor(
    private readonly ports: Ports,
    private readonly projector: Projector,
    private readonly conversations: Conversations,
  ) {}

  async *streams(
    tenant: string,
    { userId, since, until, start }: CatalogFilter,
  ): AsyncGenerator<ConversationStreams> {
    const { directory } = this.ports.store;
    const userDigest = userId === undefined ? undefined : directory.digest(tenant, userId);
    let beforeStreamId = start === undefined ? undefined : start + 1;
    do {
      const query = { tenant, userDigest, since, until, beforeStreamId, limit: maxPageSize };
      const page: ConversationStreams[] = await this.projector.read((projections) =>
        projections.conversations(query),
      );
      yield* page;
      beforeStreamId = page.length < maxPageSize ? undefined : page.at(-1)?.events.id;
    } while (beforeStreamId !== undefined);
  }

  async *list(tenant: string, filter: CatalogFilter): AsyncGenerator<Conversation> {
    for await (const streams of this.streams(tenant, filter)) {
      const conversation = await this.conversations.at(streams);
      if (conversation.exists && !conversation.state.head.isUserLog) yield conversation;
      await giveWay();
    }
  }
}
