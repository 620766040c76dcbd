import { Injectable } from '@nestjs/common';
import { allBorrowed, type Borrowed, type ConversationIds, type Selection } from '#context';
import {
  type Conversation,
  conversationIdOf,
  Conversations,
  inBatches,
  Ports,
  Projector,
  unlessDeleted,
  userIdOf,
} from '../core/index.js';

/** By the stream's id in a selection. One that is deleted, or not in this store, is absent. */
export type Sources = ReadonlyMap<number, Conversation>;

type StreamRef = Pick<Borrowed, 'streamId' | 'tag'>;

/** Finds the other streams that a conversation's recorded prompts borrowed from. */
@Injectable()
export class BorrowedSources {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly projector: Projector,
  ) {}

  /** For the receipts of one call. It looks each stream up once. */
  finderFor(borrower: Conversation): (selection: Selection) => Promise<Sources> {
    const found = new Map<string, Promise<Conversation | undefined>>();
    let caughtUp: Promise<boolean> | undefined;
    const find = async (ref: StreamRef): Promise<Conversation | undefined> => {
      const inPlace = await this.inPlace(borrower, ref);
      if (inPlace) return inPlace;
      await (caughtUp ??= this.projector.tryToCatchUp());
      return this.imported(borrower, ref);
    };
    return async (selection) => {
      const sources = new Map<number, Conversation>();
      const refs = new Map(allBorrowed(selection).map((line) => [line.streamId, line]));
      await inBatches(refs.values(), async (ref) => {
        if (!found.has(ref.tag)) found.set(ref.tag, find(ref));
        const source = await found.get(ref.tag);
        if (source) sources.set(ref.streamId, source);
      });
      return sources;
    };
  }

  private async inPlace(
    borrower: Conversation,
    { streamId, tag }: StreamRef,
  ): Promise<Conversation | undefined> {
    const streams = await this.ports.store.directory.ofStream(streamId);
    const source =
      streams?.tenant === borrower.streams.tenant ? await this.conversations.at(streams) : undefined;
    return source?.exists && source.state.head.tag === tag ? source : undefined;
  }

  /** An archive gets new streams. Two tags may be equal by chance, so it must be the same user's too. */
  private async imported(borrower: Conversation, { tag }: StreamRef): Promise<Conversation | undefined> {
    const userId = await userIdOf(borrower);
    for (const streams of await this.ports.store.projections.conversationsTagged(
      borrower.streams.tenant,
      tag,
    )) {
      const source = await this.conversations.at(streams);
      const ownerOf = source.state.head.isUserLog ? conversationIdOf : userIdOf;
      const owner = source.exists ? await unlessDeleted(source, () => ownerOf(source)) : undefined;
      if (owner !== undefined && owner === userId) return source;
    }
    return undefined;
  }
}

export async function conversationIdsOf(sources: Sources): Promise<ConversationIds> {
  const ids = new Map<number, string>();
  await inBatches(sources, async ([streamId, source]) => {
    const id = source.state.head.isUserLog
      ? undefined
      : await unlessDeleted(source, () => conversationIdOf(source));
    if (id) ids.set(streamId, id);
  });
  return ids;
}
