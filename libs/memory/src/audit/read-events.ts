import type { ResponseOf } from '#contracts';
import {
  type Call,
  type Conversation,
  conversationNotFound,
  Conversations,
  HandlesQuery,
  maxPageBytes,
  pageSize,
  pageStart,
  Ports,
} from '../core/index.js';
import { type EventView, eventViews } from './event-view.js';

/** With this pause, a follower of a busy conversation reads several appends at a time. */
const minPauseMs = 20;
const pollMs = 500;

@HandlesQuery('listEvents')
export class ListEventsHandler {
  constructor(private readonly conversations: Conversations) {}

  async execute(call: Call<'listEvents'>): Promise<ResponseOf<'listEvents'>> {
    const { request } = call;
    const conversation = await this.conversations.get(call);
    const events: EventView[] = [];
    let bytes = 0;
    for await (const event of eventViews(conversation, pageStart(request) ?? request.fromRevision)) {
      if (events.length === pageSize(request) || bytes > maxPageBytes)
        return { events, nextCursor: String(event.revision) };
      bytes += event.data.text.length;
      events.push(event);
    }
    return { events };
  }
}

/** It reads from the log only as fast as its reader takes the events, so nothing queues up for a slow one. */
@HandlesQuery('followEvents')
export class FollowEventsHandler {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
  ) {}

  async execute(call: Call<'followEvents'>): Promise<AsyncIterable<EventView>> {
    return this.follow(await this.conversations.get(call), call);
  }

  private async *follow(
    { streams }: Conversation,
    { request, signal }: Call<'followEvents'>,
  ): AsyncGenerator<EventView> {
    const { store, clock, stopping } = this.ports;
    let next = request.fromRevision;
    let hint = new AbortController();
    const unsubscribe = store.log.onAppend(() => hint.abort(), streams.events);
    try {
      while (!signal?.aborted && !stopping.signal.aborted) {
        hint = new AbortController();
        const conversation = await this.conversations.at(streams);
        if (!conversation.exists) throw conversationNotFound();
        for await (const event of eventViews(conversation, next)) {
          next = event.revision + 1;
          yield event;
        }
        if (request.live === false) return;
        await clock.sleep(minPauseMs);
        await clock.sleep(pollMs, hint.signal);
      }
    } finally {
      unsubscribe();
    }
  }
}
