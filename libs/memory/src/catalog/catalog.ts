import { Injectable } from '@nestjs/common';
import { maxPageSize } from '#contracts';
import { isConversation } from '#conversation';
import { giveWay } from '#pacing';
import type { ConversationStreams, LastMessagePlace } from '#store';
import { type Conversation, Conversations, Ports, Projector } from '../core/index.js';

export interface CatalogFilter {
  readonly userId?: string;
  readonly since?: number;
  readonly until?: number;
  /** The number of the first conversation wanted, as `numberOf` gives it. */
  readonly start?: number;
}

/** A sidebar's page is short, so the index is read in steps of this many rows. */
const rowsPerRead = 100;

function isListed({ exists, state }: Conversation): boolean {
  return exists && isConversation(state);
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
      if (isListed(conversation)) yield conversation;
      await giveWay();
    }
  }

  /** The conversation with the newest message first, and those with none last. */
  async *byLastMessage(
    tenant: string,
    { userId, since, until, start }: Omit<CatalogFilter, 'start'> & { readonly start?: LastMessagePlace },
  ): AsyncGenerator<{ conversation: Conversation; place: LastMessagePlace }> {
    const { directory } = this.ports.store;
    const owner = { tenant, userDigest: userId === undefined ? undefined : directory.digest(tenant, userId) };
    await this.fillLastMessageTimes(owner);
    let from = start;
    do {
      const query = { ...owner, since, until, from, limit: rowsPerRead + 1 };
      const rows = await this.projector.read((projections) => projections.byLastMessage(query));
      for (const { streams, place } of rows.slice(0, rowsPerRead)) {
        const conversation = await this.conversations.at(streams);
        if (isListed(conversation)) yield { conversation, place };
        await giveWay();
      }
      from = rows[rowsPerRead]?.place;
    } while (from);
  }

  /** A migration cannot read the log, so a row from an older schema gets its time when it is first listed. */
  private async fillLastMessageTimes(owner: { tenant: string; userDigest?: Buffer }): Promise<void> {
    const query = { ...owner, limit: rowsPerRead };
    let unknown: ConversationStreams[];
    do {
      unknown = await this.projector.read((projections) => projections.withUnknownLastMessage(query));
      const places: LastMessagePlace[] = [];
      for (const streams of unknown) {
        const { lastMessageAt = 0 } = (await this.conversations.at(streams)).state.head;
        places.push({ streamId: streams.events.id, lastMessageAt });
        await giveWay();
      }
      if (places.length > 0) await this.ports.store.projections.fillLastMessageTimes(places);
    } while (unknown.length === rowsPerRead);
  }
}
