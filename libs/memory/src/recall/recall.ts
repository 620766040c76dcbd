import { Injectable } from '@nestjs/common';
import type { Recalled } from '#context';
import type { ResponseOf } from '#contracts';
import type { Conversation } from '../conversations/conversation.js';

/** What prompts and the background worker need of search. */
@Injectable()
export class Recall {
  /** The turns that best answer the query. */
  turnsFor(_conversation: Conversation, _query: string): Promise<Recalled> {
    return Promise.resolve({ turns: [] });
  }

  search(
    _conversations: Iterable<Conversation> | AsyncIterable<Conversation>,
    _query: string,
    _limit: number,
  ): Promise<ResponseOf<'searchUser'>> {
    return Promise.resolve({ hits: [] });
  }

  /** Does one bounded step of indexing, under the worker's lease. False when nothing was due. Rejects while the embedder is down. */
  indexStep(_conversation: Conversation, _signal: AbortSignal): Promise<boolean> {
    return Promise.resolve(false);
  }
}
