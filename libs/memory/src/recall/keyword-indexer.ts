import type { EventBus } from '@nestjs/cqrs';
import { giveWay } from '#pacing';
import { lookupsShownBy, Segment, segmentFormat, termsOf } from '#recall';
import { eventsPerSegment } from '#store';
import { BackgroundFailed, keyBytes, nonceBytes, seal, unseal } from '../core/index.js';
import type { Caches, Conversation, Ports } from '../core/index.js';
import { holdsErased, type Index, IndexCache } from './index-cache.js';
import { hasEventsAfter, messagesIn, supersededBy } from './indexable.js';

const segmentsPerRead = 32;

const fullSegments = (revision: number): number => Math.floor(revision / eventsPerSegment);

/** The number of the first full segment that the store lacks. */
export async function dueSegment({ store, state, streams }: Conversation): Promise<number | undefined> {
  const full = fullSegments(state.head.revision);
  if (full === 0) return undefined;
  const number = await store.segments.firstMissing(streams.events, segmentFormat);
  return number < full ? number : undefined;
}

/**
 * Keeps the keyword index: a segment for each run of events. A full one is sealed and stored. The last is in
 * memory only, and grows from the log before each search.
 */
export class KeywordIndexer {
  readonly indexes: IndexCache<Segment>;

  constructor(
    private readonly ports: Ports,
    caches: Caches,
    private readonly events: EventBus,
  ) {
    this.indexes = new IndexCache(caches, this.extend.bind(this));
  }

  private async extend(conversation: Conversation, index: Index<Segment>): Promise<Index<Segment>> {
    const { revision } = conversation.state.head;
    if (index.through >= revision) return index;
    const blocks = [...index.blocks];
    const full = fullSegments(revision);
    const grow = (number: number): Promise<Segment> =>
      this.build(conversation, blocks[number] ?? Segment.empty, {
        after: Math.max(index.through, number * eventsPerSegment),
        through: Math.min(revision, (number + 1) * eventsPerSegment),
      });

    for (let from = fullSegments(index.through); from < full; from += segmentsPerRead) {
      const to = Math.min(full, from + segmentsPerRead) - 1;
      const stored = await this.load(conversation, from, to);
      for (let number = from; number <= to; number++) {
        blocks[number] = stored.get(number) ?? (await grow(number));
        if (stored.has(number)) continue;
        // A search must answer even where the store takes no writes.
        await this.save(conversation, number, blocks[number]!).catch((error: unknown) =>
          this.events.publish(new BackgroundFailed('indexing', error)),
        );
      }
      await giveWay();
    }
    if (revision > full * eventsPerSegment) blocks[full] = await grow(full);
    return { blocks, through: revision };
  }

  /** Stores the segment that is due. False where no further step is due. */
  async step(conversation: Conversation): Promise<boolean> {
    const { revision } = conversation.state.head;
    const number = await dueSegment(conversation);
    if (number === undefined) return false;
    const after = number * eventsPerSegment;
    const segment = await this.build(conversation, Segment.empty, {
      after,
      through: after + eventsPerSegment,
    });
    await this.save(conversation, number, segment);
    return (await dueSegment(conversation)) !== number || hasEventsAfter(conversation, revision);
  }

  private async build(
    conversation: Conversation,
    start: Segment,
    { after, through }: { after: number; through: number },
  ): Promise<Segment> {
    const events = await conversation.readEvents(after + 1, through);
    const retired = supersededBy(conversation, events);
    let segment = retired.length > 0 ? start.concat(Segment.of([], retired)) : start;
    const hidden = new Set(segment.hidden);
    for await (const batch of messagesIn(conversation, events)) {
      const messages = [];
      const lookups = [];
      for (const { content, ...indexed } of batch) {
        const { message, entry } = content.asMessage;
        for (const revision of lookupsShownBy(content.asMessage, conversation.state.transcript, hidden)) {
          hidden.add(revision);
          lookups.push(revision);
        }
        if (lookups.includes(entry.revision)) continue;
        messages.push({ ...indexed, ...(await termsOf(message, entry.sentAt)) });
      }
      segment = segment.concat(Segment.of(messages, lookups));
    }
    return segment;
  }

  /** An erasure is logged before keys go, so a stored segment can still hold what the log has erased. */
  private async load(conversation: Conversation, from: number, to: number): Promise<Map<number, Segment>> {
    const range = { format: segmentFormat, from, to };
    const segments = new Map<number, Segment>();
    const { store, streams } = conversation;
    for (const { number, key, sealed } of await store.segments.read(streams.events, range)) {
      const opened = unseal(sealed, [key]);
      const segment = opened && new Segment(opened.plain);
      if (segment && !holdsErased(conversation, segment)) segments.set(number, segment);
    }
    return segments;
  }

  private save({ streams }: Conversation, number: number, { bytes, holders }: Segment): Promise<void> {
    const { store, randomBytes } = this.ports;
    const key = randomBytes(keyBytes);
    const sealed = seal(Buffer.from(bytes), key, randomBytes(nonceBytes));
    return store.segments.put(streams.events, {
      number,
      format: segmentFormat,
      key,
      sealed,
      sources: [...holders],
    });
  }
}
