import type { EventBus } from '@nestjs/cqrs';
import type { ConversationState } from '#conversation';
import { compactSegments, locate, MessageIndex, Segment, segmentFormat } from '#recall';
import { type Caches, type Conversation, inSteps, type Ports } from '../core/index.js';
import { segmentExtender } from './extend-segment.js';
import { hasEventsAfter } from './indexable.js';
import { fullSegments, SegmentIndexer } from './segment-indexer.js';

const segmentsPerStep = 16;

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
      extend: segmentExtender(ports.runTask),
      compact: compactSegments,
      encode: ({ bytes }: Segment) => bytes,
      decode: (bytes: Buffer) => new Segment(bytes),
    };
    this.segments = new SegmentIndexer(kind, ports, caches, events);
  }

  /** With `past`, it finds the messages that stood in that state. Their text is as erasures have since left it. */
  async indexOf(conversation: Conversation, past?: ConversationState): Promise<MessageIndex> {
    const { blocks } = await this.segments.indexes.of(conversation);
    const index = new MessageIndex(blocks, (revision) => conversation.state.erasures.holderOf(revision));
    if (past) await windBack(index, conversation.state, past);
    return index;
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

/** The index holds every version of a message, and hides those that were replaced. So only what it hides must change. */
async function windBack(
  { segments, hidden }: MessageIndex,
  now: ConversationState,
  past: ConversationState,
): Promise<void> {
  await inSteps(segments, segmentsPerStep, ({ revisions, turns }) => {
    for (const [place, revision] of revisions.entries()) {
      const message = { revision, turn: turns[place]! };
      if (revision > past.head.revision) hidden.add(revision);
      // A hidden message that still stands is a lookup.
      else if (hidden.has(revision) && !locate(now.transcript, message) && locate(past.transcript, message))
        hidden.delete(revision);
    }
  });
}
