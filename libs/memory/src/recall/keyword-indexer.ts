import type { EventBus } from '@nestjs/cqrs';
import type { Recorded } from '#conversation';
import { lookupsShownBy, MessageIndex, Segment, segmentFormat, termsOf } from '#recall';
import { eventsPerSegment } from '#store';
import type { Caches, Conversation, Ports } from '../core/index.js';
import { hasEventsAfter, messagesIn, supersededBy } from './indexable.js';
import { fullSegments, SegmentIndexer } from './segment-indexer.js';

/** The number of the first full segment that the store lacks. */
export async function dueSegment({ store, state, streams }: Conversation): Promise<number | undefined> {
  const full = fullSegments(state.head.revision);
  if (full === 0) return undefined;
  const number = await store.segments.firstMissing(streams.events, segmentFormat);
  return number < full ? number : undefined;
}

/** Keeps the keyword index of each conversation. */
export class KeywordIndexer {
  readonly segments: SegmentIndexer<Segment>;

  constructor(ports: Ports, caches: Caches, events: EventBus) {
    const kind = {
      stored: ports.store.segments,
      format: segmentFormat,
      empty: () => Segment.of([]),
      extend,
      encode: ({ bytes }: Segment) => bytes,
      decode: (bytes: Buffer) => new Segment(bytes),
    };
    this.segments = new SegmentIndexer(kind, ports, caches, events);
  }

  async indexOf(conversation: Conversation): Promise<MessageIndex> {
    const { blocks } = await this.segments.indexes.of(conversation);
    return new MessageIndex(blocks, eventsPerSegment, (revision) =>
      conversation.state.erasures.holderOf(revision),
    );
  }

  /** Stores the segment that is due. False where no further step is due. */
  async step(conversation: Conversation): Promise<boolean> {
    const { revision } = conversation.state.head;
    const number = await dueSegment(conversation);
    if (number === undefined) return false;
    await this.segments.storeFull(conversation, number);
    return (await dueSegment(conversation)) !== number || hasEventsAfter(conversation, revision);
  }
}

async function extend(
  conversation: Conversation,
  start: Segment,
  events: readonly Recorded[],
): Promise<Segment> {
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
