import { ignoreNotFound } from '#contracts';
import type { Erasure } from '#conversation';
import { giveWay } from '#pacing';
import type { ConversationStreams } from '#store';
import type { Conversation, Conversations } from '../core/index.js';
import { idsMaskedWith, withQuotes } from './erase-quotes.js';
import { eraseOrCompleteDeletion } from './eraser.js';
import type { QuoteIndexes } from './quote-index.js';

const quotesErasure: Erasure = { cause: 'redaction', reason: 'It quoted a redacted turn.', summaries: [] };

interface Services {
  readonly quotes: QuoteIndexes;
  readonly conversations: Conversations;
  readonly commit: (conversation: Conversation, decide: () => Promise<Erasure>) => Promise<unknown>;
  readonly relativesOf: (conversation: Conversation) => AsyncIterable<Conversation>;
}

/**
 * Masks the quotes of these ids in several conversations. One of them may quote what another has just lost, so this
 * repeats until no id is new. It follows quotes that are masked already, so a retry gets to where a failure left off.
 */
export async function eraseQuotesAmong(
  services: Services,
  among: readonly ConversationStreams[],
  erasedIds: readonly string[],
): Promise<void> {
  const known = new Set(erasedIds);
  const quoting = new Set(among);
  for (let ids = [...known]; ids.length > 0;) {
    const knownBefore = known.size;
    const visited = new Set<number>();
    for (const streams of quoting) {
      if (visited.has(streams.events.id)) continue;
      const reached = await eraseQuotesAndCopies(services, streams, ids, visited);
      if (reached) for (const id of reached) known.add(id);
      else quoting.delete(streams);
      await giveWay();
    }
    ids = [...known].slice(knownBefore);
  }
}

/** The ids of what held those quotes, there and in its family. Undefined for a live conversation that quotes nothing. */
async function eraseQuotesAndCopies(
  services: Services,
  streams: ConversationStreams,
  ids: readonly string[],
  visited: Set<number>,
): Promise<string[] | undefined> {
  const conversation = await services.conversations.at(streams);
  const reached = await eraseOrCompleteDeletion(conversation, () =>
    eraseQuotesIn(services, conversation, ids),
  );
  // One that was deleted meanwhile no longer shows whether its forks have such quotes.
  if (!reached?.length && !conversation.state.head.deleted) return reached;
  const inCopies: string[][] = [];
  for await (const relative of services.relativesOf(conversation)) {
    visited.add(relative.streams.events.id);
    inCopies.push((await eraseQuotesIn(services, relative, ids).catch(ignoreNotFound)) ?? []);
  }
  return [...(reached ?? []), ...inCopies.flat()];
}

async function eraseQuotesIn(
  { quotes, commit }: Services,
  conversation: Conversation,
  ids: readonly string[],
): Promise<string[] | undefined> {
  let index = await quotes.of(conversation, 'tools');
  if (index.isEmpty) return undefined;
  if (index.quoting(ids).length === 0) return [];
  await commit(conversation, async () => {
    index = await quotes.of(conversation, 'tools');
    return withQuotes(conversation, quotesErasure, { index, ids });
  });
  return idsMaskedWith(conversation.state, index.quoting(ids));
}
