import { createHash } from 'node:crypto';
import { giveWay } from '#pacing';
import { BatchEmbedder, packVectors, Sketches, textsToEmbed, unpackVectors } from '#recall';
import type { Embedder, Indexed, MessageVectors } from '#recall';
import type { ConversationStreams, SealedVector } from '#store';
import { type Caches, type Conversation, nonceBytes, type Ports, seal, unseal } from '../core/index.js';
import { originalVectors } from './original-vectors.js';
import { type Index, IndexCache } from './index-cache.js';
import { hasEventsAfter, type Indexable, isUnerased, messagesIn } from './indexable.js';

const eventsPerRead = 128;
const vectorsPerRead = 256;
const messagesPerBlock = 4096;
const refusal = 'The embedder refuses the text of a message. Only keywords will find that text.';

/** Keeps the vectors of one model: each is stored under the key of its message, and has a sketch in memory. */
export class VectorIndexer {
  readonly indexes: IndexCache<Sketches>;
  private readonly embedder: BatchEmbedder;
  private readonly model: number;

  constructor(
    private readonly ports: Ports,
    caches: Caches,
    embedder: Embedder,
    private readonly report: (error: unknown, streams: ConversationStreams) => void,
  ) {
    this.indexes = new IndexCache(caches, this.extend.bind(this));
    this.embedder = new BatchEmbedder(embedder);
    this.model = createHash('sha256').update(embedder.name).digest().readUInt32BE();
  }

  /** Embeds the next batch of messages. False where no further step is due. */
  async step(conversation: Conversation, signal: AbortSignal): Promise<boolean> {
    const { store, randomBytes } = this.ports;
    const { model } = this;
    const stream = conversation.streams.events;
    const startRevision = conversation.state.head.revision;
    const after = await store.vectors.last(stream, model);
    const batch = await this.nextBatch(conversation, after);
    if (batch.length === 0) return false;

    const copied = await originalVectors(conversation, model, batch);
    const unknown = batch.flatMap(({ holder, texts }) => (copied.has(holder) ? [] : texts));
    const embeddings = unknown.length > 0 ? await this.embedder.embed(unknown, signal) : [];
    if (embeddings.some(({ length }) => length === 0)) this.report(new Error(refusal), conversation.streams);
    // A message with no vector is stored too, so that the next step starts after it.
    const vectors = batch.map(({ revision, holder, turn, content, texts }) => {
      const packed = packVectors({
        revision,
        turn,
        vectors: copied.get(holder) ?? embeddings.splice(0, texts.length).filter(({ length }) => length > 0),
      });
      return {
        revision: holder,
        sealed: seal(packed, Buffer.from(content.key, 'latin1'), randomBytes(nonceBytes)),
      };
    });
    await store.vectors.append(stream, { model, after, vectors });
    return (await store.vectors.last(stream, model)) !== after || hasEventsAfter(conversation, startRevision);
  }

  private async extend(conversation: Conversation, index: Index<Sketches>): Promise<Index<Sketches>> {
    const { revision } = conversation.state.head;
    const blocks = [...index.blocks];
    let { through } = index;
    while (through < revision) {
      const page = { model: this.model, after: through, limit: vectorsPerRead };
      const stored = await this.ports.store.vectors.read(conversation.streams.events, page);
      const known = stored.filter((vector) => vector.revision <= revision);
      if (known.length === 0) break;
      const last = (blocks.at(-1)?.size ?? Infinity) < messagesPerBlock ? blocks.pop()! : Sketches.empty;
      blocks.push(last.concat(Sketches.of(await this.open(conversation, known))));
      through = known.at(-1)!.revision;
      if (known.length < vectorsPerRead) break;
      await giveWay();
    }
    return through === index.through ? index : { blocks, through };
  }

  async read(conversation: Conversation, holders: readonly number[]): Promise<(Indexed & MessageVectors)[]> {
    return this.open(
      conversation,
      await this.ports.store.vectors.readEach(conversation.streams.events, this.model, holders),
    );
  }

  private async open(
    conversation: Conversation,
    stored: readonly SealedVector[],
  ): Promise<(Indexed & MessageVectors)[]> {
    const keys = await this.ports.store.keys.read(
      conversation.streams.events,
      stored.map(({ revision }) => revision),
    );
    return stored.flatMap(({ revision: holder, sealed }) => {
      const opened = unseal(sealed, keys.get(holder));
      const message = opened && unpackVectors(opened.plain);
      if (!message || message.vectors.length === 0) return [];
      return isUnerased(conversation, message.revision, holder) ? [{ ...message, holder }] : [];
    });
  }

  private async nextBatch(
    conversation: Conversation,
    after: number,
  ): Promise<(Indexable & { texts: string[] })[]> {
    const { revision } = conversation.state.head;
    for (let from = after + 1; from <= revision; from += eventsPerRead) {
      const to = Math.min(revision, from + eventsPerRead - 1);
      for await (const messages of messagesIn(conversation, await conversation.readEvents(from, to))) {
        const batch = messages
          .map((message) => ({ ...message, texts: textsToEmbed(message.content.asMessage.message) }))
          .filter(({ texts }) => texts.length > 0);
        if (batch.length > 0) return batch;
      }
      if (to < revision) await giveWay();
    }
    return [];
  }
}
