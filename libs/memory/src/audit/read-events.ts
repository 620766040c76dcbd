import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import type { ResponseOf } from '#contracts';
import { ApiQuery, type Call } from '../api/call.js';
import { maxPageBytes, pageSize, pageStart } from '../api/paging.js';
import { type Conversation, conversationNotFound } from '../conversations/conversation.js';
import { Conversations } from '../conversations/conversations.js';
import { Ports } from '../ports.js';
import { type EventView, eventViews } from './event-view.js';

/** So a follower of a busy conversation reads several appends at a time. */
const leastPauseMs = 20;
const pollMs = 500;

export class ListEvents extends ApiQuery<'listEvents'> {}

@QueryHandler(ListEvents)
export class ListEventsHandler implements IQueryHandler<ListEvents> {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
  ) {}

  async execute({ call }: ListEvents): Promise<ResponseOf<'listEvents'>> {
    const { request } = call;
    const conversation = await this.conversations.get(call);
    const events: EventView[] = [];
    let bytes = 0;
    for await (const event of eventViews(
      this.ports.store.log,
      conversation,
      pageStart(request) ?? request.fromRevision,
    )) {
      if (events.length === pageSize(request) || bytes > maxPageBytes)
        return { events, nextCursor: String(event.revision) };
      bytes += event.data.text.length;
      events.push(event);
    }
    return { events };
  }
}

export class FollowEvents extends ApiQuery<'followEvents'> {}

/** It reads from the log only as fast as its reader takes the events, so nothing queues up for a slow one. */
@QueryHandler(FollowEvents)
export class FollowEventsHandler implements IQueryHandler<FollowEvents> {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
  ) {}

  async execute({ call }: FollowEvents): Promise<AsyncIterable<EventView>> {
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
        for await (const event of eventViews(store.log, conversation, next)) {
          next = event.revision + 1;
          yield event;
        }
        if (request.live === false) return;
        await clock.sleep(leastPauseMs);
        await clock.sleep(pollMs, hint.signal);
      }
    } finally {
      unsubscribe();
    }
  }
}
