import { Injectable } from '@nestjs/common';
import { EventBus } from '@nestjs/cqrs';
import type { Recalled } from '#context';
import type { ConversationState } from '#conversation';
import {
  BestMatches,
  fuse,
  KeywordSearch,
  parseQuery,
  QueryEmbedder,
  selectMessages,
  shareAsHit,
  vectorStrength,
} from '#recall';
import type { Indexed, Match, Query, Recallable, Selected, Term } from '#recall';
import type { ConversationStreams } from '#store';
import { BackgroundFailed, Caches, type Conversation, inSteps, Ports } from '../core/index.js';
import { KeywordIndexer } from './keyword-indexer.js';
import { OtherConversations, type Shared } from './other-conversations.js';
import { callRunningSearch } from './running-search.js';
import { SharedIndex } from './shared-index.js';
import { VectorIndexer } from './vector-indexer.js';
import { VectorSearch } from './vector-search.js';

/** The keyword and the vector ranking each give at least this many messages, before the two are merged. */
const minDepth = 256;
const segmentsPerStep = 64;

export interface Searched {
  /** Called twice: rare words are known only after all conversations have been counted. */
  readonly conversations: () => Iterable<Conversation> | AsyncIterable<Conversation>;
  readonly query: string;
  readonly limit?: number;
  /** Whether a question that equals the query is a hit. */
  readonly includeCopies?: boolean;
  /** In a search of one conversation, the earlier state whose messages are searched. */
  readonly past?: ConversationState;
}

export interface Found {
  /** Best first. */
  readonly matches: readonly Match<Conversation>[];
  /** The query's words, as the index knows them. */
  readonly wordWeights: ReadonlyMap<Term, number>;
  /** There is an embedder, and the matches are without it. */
  readonly degraded: boolean;
}

export interface RecalledEverywhere extends Recalled {
  /** The hits in the user's other conversations, best first. */
  readonly elsewhere: readonly Selected[];
}

interface Matched extends Found {
  readonly query: Query;
  readonly namedSpeakers: ReadonlySet<number>;
  /** From 0, for a query that matches only by common words or faint likeness, to 1. */
  readonly strength: number;
}

/** Finds messages by keywords and, given an embedder, by meaning. */
@Injectable()
export class Recall {
  private readonly keywords: KeywordIndexer;
  private readonly vectors?: { indexer: VectorIndexer; queries: QueryEmbedder };

  constructor(
    private readonly ports: Ports,
    caches: Caches,
    events: EventBus,
  ) {
    const { embedder } = ports;
    this.keywords = new KeywordIndexer(ports, caches, events);
    if (!embedder) return;
    const report = (error: unknown, streams?: ConversationStreams): void =>
      void events.publish(new BackgroundFailed('embedding', error, streams));
    this.vectors = {
      indexer: new VectorIndexer(ports, caches, embedder, report),
      queries: new QueryEmbedder(embedder, report),
    };
  }

  /**
   * The messages that best answer the query, with spares for those that the prompt holds already or cannot fit.
   * The latest turn is left out: it is in every prompt, and often is the query.
   */
  async messagesFor(
    conversation: Conversation,
    { query, recallTokens, shared }: { query: string; recallTokens: number; shared?: Shared },
  ): Promise<RecalledEverywhere> {
    const { head, transcript } = conversation.state;
    const beforeTurn = head.latestTurn;
    // The conversation's own time, so that the same request always recalls the same.
    const now = transcript.nthNewest(1)?.messages[0]?.sentAt ?? head.updatedAt;
    const others = shared && (await OtherConversations.of(shared));
    const matched = await this.match(
      { conversations: () => [conversation], query },
      { beforeTurn, now, others },
    );
    const own: Recallable = {
      id: conversation.streams.events.id,
      transcript,
      index: await this.keywords.indexOf(conversation),
      offers: ({ turn }) => turn < beforeTurn,
      read: async (revision) => (await conversation.contents.readOne(revision))?.asMessage.message,
    };
    const selected = await selectMessages({
      ...matched,
      matches: matched.matches.map((match) => ({ ...match, source: others?.historyOf(match.source) ?? own })),
      *historiesWith(traits) {
        yield own;
        if (others) yield* others.historiesWith(traits);
      },
      recallTokens,
    });
    return {
      messages: selected.filter(({ history }) => history === own),
      elsewhere: selected.filter(({ history }) => history !== own),
      degraded: matched.degraded,
    };
  }

  newSharedIndex(): SharedIndex {
    const { keywords, vectors, ports } = this;
    return new SharedIndex({ keywords, vectors: vectors?.indexer, now: () => ports.clock.now() });
  }

  /** Stores all of the keyword index, for a conversation that will be searched with many others. */
  storeIndex(conversation: Conversation): Promise<void> {
    return this.keywords.segments.storeTail(conversation);
  }

  /** The hits of a search. Messages that ask for a fact, or repeat it from a lookup, rank below the fact. */
  async find(searched: Searched): Promise<Found> {
    const { past, includeCopies } = searched;
    const beforeTurn = past ? past.head.issuedTurn + 1 : Infinity;
    const matched = await this.match(searched, { beforeTurn, now: this.ports.clock.now() });
    const matches: Match<Conversation>[] = [];
    for (const source of new Set(matched.matches.map((match) => match.source))) {
      if (!source.exists) continue;
      const { transcript } = past ?? source.state;
      const history = { transcript, index: await this.keywords.indexOf(source, past) };
      const running = past ? undefined : await callRunningSearch(source, searched.query);
      if (running !== undefined) history.index.hidden.add(running);
      for (const match of matched.matches.filter((each) => each.source === source)) {
        const share = shareAsHit(history, match, matched.query, { includeCopies });
        if (share > 0) matches.push({ ...match, score: share * match.score });
      }
    }
    return { ...matched, matches: matches.sort((a, b) => b.score - a.score) };
  }

  private async match(
    { conversations, query: text, limit = 0, past }: Searched,
    { beforeTurn, now, others }: { beforeTurn: number; now: number; others?: OtherConversations },
  ): Promise<Matched> {
    const { keywords, vectors } = this;
    const depth = Math.max(minDepth, limit);
    const query = parseQuery(text, now);
    const byKeywords = new KeywordSearch(query);
    for await (const conversation of conversations()) {
      const { blocks } = await keywords.segments.indexes.of(conversation);
      const segments = blocks.filter(({ size }) => size > 0);
      await inSteps(segments, segmentsPerStep, (segment) => byKeywords.count(segment, beforeTurn));
    }
    await others?.count(byKeywords);

    const vector = await vectors?.queries.embed(byKeywords.withoutSpeakers(text));
    const byVectors = vectors && vector && new VectorSearch(vectors.indexer, vector, depth);
    const best = new BestMatches<Conversation>(depth);
    for await (const conversation of conversations()) {
      const { segments, hidden } = await keywords.indexOf(conversation, past);
      const isSearched = ({ revision, turn }: Indexed): boolean => turn < beforeTurn && !hidden.has(revision);
      await inSteps(segments.toReversed(), segmentsPerStep, (segment) =>
        byKeywords.score(segment, best.from(conversation, isSearched), beforeTurn),
      );
      await byVectors?.scan(conversation, isSearched);
    }
    await others?.score(byKeywords, best, byVectors);

    const nearest = (await byVectors?.bestFirst()) ?? [];
    return {
      query,
      matches: fuse(best.bestFirst(), nearest, depth),
      wordWeights: byKeywords.wordWeights,
      namedSpeakers: byKeywords.namedSpeakers,
      strength: Math.max(byKeywords.strength, vectorStrength(nearest)),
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
