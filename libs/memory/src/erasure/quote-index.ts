import { Injectable } from '@nestjs/common';
import { ownIdOf } from '#conversation';
import { quotedIds } from '#messages';
import {
  type BoundedCache,
  Caches,
  type Conversation,
  holdsMessage,
  type MessageHolder,
} from '../core/index.js';
import { type OlderMessages, quoteCandidates } from './quote-candidates.js';
import { messageIdOf, scanContents } from './scan-contents.js';

/** The shape of Turnlog's own ids, which are all that the index may keep. */
const publicId = /^[a-z]{3}_\d+_\d+$/;

const bytesPerId = 384;

/** One version of a message that holds a quote. */
export interface Quoter {
  readonly revision: number;
  readonly messageId: number;
  readonly turn: number;
}

export function quoterOf(event: MessageHolder): Quoter {
  return { revision: event.revision, messageId: messageIdOf(event), turn: event.data.turn };
}

/** Which messages hold results of the memory tools, by the ids that those quote. It holds no text. */
export class QuoteIndex {
  /** By quoted id, then by revision. */
  private readonly quoters = new Map<string, Map<number, Quoter>>();
  /** By the id of a fork's copy: the ids of its originals, by which copied messages quote it. */
  private readonly originalIds = new Map<string, Set<string>>();
  /** The revision that each kind of scan has reached. */
  private readonly scanned: Record<OlderMessages, number> = { tools: 0, all: 0 };

  get bytes(): number {
    return bytesPerId * (1 + this.quoters.size + this.originalIds.size);
  }

  get isEmpty(): boolean {
    return this.quoters.size === 0;
  }

  /** The messages that quote any of these. A masked quote keeps its id, so it still counts. */
  quoting(ids: readonly string[]): Quoter[] {
    const quoters = this.withOriginals(ids).flatMap((id) => [...(this.quoters.get(id) ?? [])]);
    return [...new Map(quoters).values()];
  }

  /** These ids, and the others under which messages quote the same things. */
  withOriginals(ids: readonly string[]): string[] {
    return ids.flatMap((id) => [id, ...(this.originalIds.get(id) ?? [])]);
  }

  async catchUp(conversation: Conversation, older: OlderMessages): Promise<void> {
    const { scanned, quoters, originalIds } = this;
    const { revision } = conversation.state.head;
    const after = Math.max(scanned[older], scanned.all);
    const candidates = await quoteCandidates(conversation, { after, older });
    for await (const { event, json } of scanContents(conversation, candidates)) {
      if (!holdsMessage(event)) continue;
      const quoter = quoterOf(event);
      for (const id of quotedIds(json)) {
        if (!publicId.test(id)) continue;
        quoters.set(id, (quoters.get(id) ?? new Map()).set(event.revision, quoter));
        const ownId = ownIdOf(conversation.state, id);
        if (ownId) originalIds.set(ownId, (originalIds.get(ownId) ?? new Set()).add(id));
      }
    }
    scanned[older] = Math.max(scanned[older], revision);
  }
}

/** Caches each conversation's index, so that an expiry reads only the messages that have come since the last. */
@Injectable()
export class QuoteIndexes {
  private readonly indexes: BoundedCache<number, QuoteIndex>;

  constructor(caches: Caches) {
    this.indexes = caches.withoutText({ share: 1 / 16, bytesOf: ({ bytes }) => bytes });
  }

  /** Up to date with the conversation's state. */
  async of(conversation: Conversation, older: OlderMessages): Promise<QuoteIndex> {
    const { id } = conversation.streams.events;
    const index = this.indexes.get(id) ?? new QuoteIndex();
    this.indexes.set(id, index);
    await index.catchUp(conversation, older);
    this.indexes.weighAgain(id, index);
    return index;
  }
}
