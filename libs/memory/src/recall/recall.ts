import { Injectable } from '@nestjs/common';
import { EventBus } from '@nestjs/cqrs';
import type { Recalled } from '#context';
import { giveWay } from '#pacing';
import { BestMatches, fuse, KeywordSearch, QueryEmbedder, rankMessages, rankTurns } from '#recall';
import type { Indexed, Match, Segment } from '#recall';
import { BackgroundFailed, Caches, type Conversation, Ports } from '../core/index.js';
import { KeywordIndexer } from './keyword-indexer.js';
import { VectorIndexer } from './vector-indexer.js';
import { VectorSearch } from './vector-search.js';

/** The keyword and the vector ranking each give at least this many messages, before the two are merged. */
const minDepth = 256;
const segmentsPerStep = 64;

const sparesFactor = 3;

interface RecalledMessage {
  readonly turn: number;
  readonly messageId: number;
  readonly revision: number;
  readonly passages?: readonly (readonly [start: number, end: number])[];
}

export interface Searched {
  /** Called twice: rare words are known only after all conversations have been counted. */
  readonly conversations: () => Iterable<Conversation> | AsyncIterable<Conversation>;
  readonly query: string;
  readonly limit?: number;
  readonly beforeTurn?: number;
}

export interface Found {
  /** Best first. */
  readonly matches: readonly Match<Conversation>[];
  /** The query's words, as the index knows them. */
  readonly words: ReadonlySet<string>;
  /** There is an embedder, and the matches are without it. */
  readonly degraded: boolean;
}

/** Finds messages by keywords and, given an embedder, by meaning. */
@Injectable()
export class Recall {
  private readonly keywords: KeywordIndexer;
  private readonly vectors?: { indexer: VectorIndexer; queries: QueryEmbedder };

  constructor(ports: Ports, caches: Caches, events: EventBus) {
    const { embedder } = ports;
    this.keywords = new KeywordIndexer(ports, caches, events);
    if (!embedder) return;
    this.vectors = {
      indexer: new VectorIndexer(ports, caches, embedder),
      queries: new QueryEmbedder(embedder, (error) =>
        events.publish(new BackgroundFailed('embedding', error)),
      ),
    };
  }

  /** The turns that best answer the query. The latest is left out: it is in every prompt, and often is the query. */
  async turnsFor(conversation: Conversation, query: string): Promise<Recalled> {
    const beforeTurn = conversation.state.head.latestTurn;
    const { matches, degraded } = await this.find({ conversations: () => [conversation], query, beforeTurn });
    return { turns: rankTurns(matches), degraded };
  }

  /** The messages that best answer the query, with spares for those that the prompt holds already or cannot fit. */
  async messagesFor(
    conversation: Conversation,
    query: string,
    recallTokens: number,
  ): Promise<{ messages: readonly RecalledMessage[]; degraded?: boolean }> {
    const beforeTurn = conversation.state.head.latestTurn;
    const { matches, degraded } = await this.find({ conversations: () => [conversation], query, beforeTurn });
    const messages: RecalledMessage[] = [];
    let tokens = 0;
    for (const { turn, entry } of rankMessages(matches, conversation.state.transcript)) {
      if (turn >= beforeTurn || entry.tokens > recallTokens) continue;
      messages.push({ turn, messageId: entry.messageId, revision: entry.revision });
      if ((tokens += entry.tokens) > sparesFactor * recallTokens) break;
    }
    return { messages, degraded };
  }

  async find({ conversations, query, limit = 0, beforeTurn = Infinity }: Searched): Promise<Found> {
    const { keywords, vectors } = this;
    const depth = Math.max(minDepth, limit);
    const embedding = vectors?.queries.embed(query);
    const byKeywords = new KeywordSearch(query);
    for await (const conversation of conversations()) {
      await inSteps((await keywords.indexes.of(conversation)).blocks, (segment) => byKeywords.count(segment));
    }

    const vector = await embedding;
    const byVectors = vectors && vector && new VectorSearch(vectors.indexer, vector, depth);
    const best = new BestMatches<Conversation>(depth);
    for await (const conversation of conversations()) {
      const { blocks } = await keywords.indexes.of(conversation);
      const retired = new Set<number>();
      for (const segment of blocks) for (const revision of segment.retired) retired.add(revision);
      const isSearched = ({ revision, turn }: Indexed): boolean =>
        turn < beforeTurn && !retired.has(revision);
      await inSteps(blocks.toReversed(), (segment) =>
        byKeywords.score(segment, best.from(conversation, isSearched)),
      );
      await byVectors?.scan(conversation, isSearched);
    }

    return {
      matches: fuse(best.bestFirst(), (await byVectors?.bestFirst()) ?? [], depth),
      words: byKeywords.words,
      degraded: vectors !== undefined && !byVectors?.isComplete,
    };
  }

  /** Does one bounded step of indexing, under the worker's lease. False when nothing was due. Rejects while the embedder is down. */
  async indexStep(conversation: Conversation, signal: AbortSignal): Promise<boolean> {
    return (
      (await this.keywords.step(conversation)) ||
      ((await this.vectors?.indexer.step(conversation, signal)) ?? false)
    );
  }
}

async function inSteps(segments: readonly Segment[], visit: (segment: Segment) => void): Promise<void> {
  for (const [place, segment] of segments.entries()) {
    if (place % segmentsPerStep === segmentsPerStep - 1) await giveWay();
    visit(segment);
  }
}
