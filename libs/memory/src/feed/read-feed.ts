import { Injectable } from '@nestjs/common';
import { invalidField, JsonText, type ResponseOf, timeOf } from '#contracts';
import { isConversation } from '#conversation';
import { giveWay } from '#pacing';
import {
  type Call,
  conversationIdOf,
  Conversations,
  HandlesQuery,
  ignoreDamage,
  pageSize,
  pageStart,
  Ports,
  ReportProjector,
  unlessDeleted,
} from '../core/index.js';
import { type FeedEntry, feedEntrySchema } from './feed-entry.js';

type TenantEvent = ResponseOf<'followTenantEvents'>;

const rowsPerRead = 100;
const pollMs = 250;

@Injectable()
export class Feed {
  constructor(
    private readonly ports: Ports,
    private readonly projector: ReportProjector,
    private readonly conversations: Conversations,
  ) {}

  /** A reader from before a restore would otherwise skip the events that take the numbers which it has seen. */
  async expectReached(tenant: string, from: number): Promise<void> {
    const end = await this.projector.read((reports) => reports.feedEnd(tenant));
    if (from <= end + 1) return;
    throw invalidField(
      'fromRevision',
      `the feed ends at revision ${end}. If the store was restored, start again and skip the known values of eventId.`,
    );
  }

  /** From that revision to what has been projected so far. */
  async *events(tenant: string, from: number): AsyncGenerator<TenantEvent> {
    for (let next = Math.max(1, from); ; next += rowsPerRead) {
      const rows = await this.ports.store.reports.feed({ tenant, from: next, limit: rowsPerRead });
      for (const { revision, eventId, entry } of rows) {
        const { type, recordedAt, actor, stream, data } = feedEntrySchema.parse(JSON.parse(entry));
        await giveWay();
        yield {
          revision,
          eventId,
          type,
          recordedAt: timeOf(recordedAt),
          actor,
          conversationId: await this.conversationIdOf(stream),
          stream: stream.name,
          data: JsonText.of(data),
        };
      }
      if (rows.length < rowsPerRead) return;
    }
  }

  private async conversationIdOf({ id, name }: FeedEntry['stream']): Promise<string | undefined> {
    const conversation = await this.conversations.byStreamId(id).catch(ignoreDamage);
    // A restored database may have given the stream's id to another.
    if (!conversation?.exists || conversation.streams.events.name !== name) return undefined;
    if (!isConversation(conversation.state)) return undefined;
    return unlessDeleted(conversation, () => conversationIdOf(conversation));
  }
}

@HandlesQuery('listTenantEvents')
export class ListTenantEventsHandler {
  constructor(private readonly feed: Feed) {}

  async execute({ caller, request }: Call<'listTenantEvents'>): Promise<ResponseOf<'listTenantEvents'>> {
    const from = pageStart(request) ?? request.fromRevision ?? 1;
    await this.feed.expectReached(caller.tenant, from);
    const events: TenantEvent[] = [];
    for await (const event of this.feed.events(caller.tenant, from)) {
      if (events.length === pageSize(request)) return { events, nextCursor: String(event.revision) };
      events.push(event);
    }
    return { events };
  }
}

/** It reads only as fast as its reader takes the events, so nothing queues up for a slow one. */
@HandlesQuery('followTenantEvents')
export class FollowTenantEventsHandler {
  constructor(
    private readonly ports: Ports,
    private readonly projector: ReportProjector,
    private readonly feed: Feed,
  ) {}

  async execute(call: Call<'followTenantEvents'>): Promise<AsyncIterable<TenantEvent>> {
    await this.feed.expectReached(call.caller.tenant, call.request.fromRevision ?? 1);
    return this.follow(call);
  }

  private async *follow({
    caller,
    request,
    signal,
  }: Call<'followTenantEvents'>): AsyncGenerator<TenantEvent> {
    const { clock, stopping } = this.ports;
    let next = request.fromRevision ?? 1;
    while (!signal?.aborted && !stopping.signal.aborted) {
      for await (const event of this.feed.events(caller.tenant, next)) {
        next = event.revision + 1;
        yield event;
      }
      if (request.live === false) return;
      await clock.sleep(pollMs, signal);
      // An instance without workers projects only for those who read.
      await this.projector.tryToCatchUp();
    }
  }
}
