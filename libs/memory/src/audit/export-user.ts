import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import { JsonText, type ResponseOf, timeOf } from '#contracts';
import { ApiQuery } from '../api/call.js';
import { maxPageBytes, pageSize, pageStart } from '../api/paging.js';
import type { Conversation } from '../conversations/conversation.js';
import { pinView } from '../pins/pin-view.js';
import { Ports } from '../ports.js';
import { Catalog, numberOf } from '../profile/catalog.js';
import { conversationView } from '../profile/conversation-view.js';
import { TenantSettings } from '../profile/tenant-settings.js';
import { scanInputs } from '../receipts/prompt-inputs.js';
import { summaryViews } from '../summaries/summary-view.js';
import { turnViews } from '../turns/turn-view.js';
import { type EventView, eventViews } from './event-view.js';

type Exported = ResponseOf<'exportUser'>['conversations'][number];

export class ExportUser extends ApiQuery<'exportUser'> {}

@QueryHandler(ExportUser)
export class ExportUserHandler implements IQueryHandler<ExportUser> {
  constructor(
    private readonly ports: Ports,
    private readonly catalog: Catalog,
    private readonly settings: TenantSettings,
  ) {}

  async execute({ call: { caller, request } }: ExportUser): Promise<ResponseOf<'exportUser'>> {
    const { userId } = request;
    const conversations: Exported[] = [];
    let bytes = 0;
    for await (const conversation of this.catalog.list(caller.tenant, {
      userId,
      start: pageStart(request),
    })) {
      if (conversations.length === pageSize(request) || bytes > maxPageBytes) {
        return { userId, conversations, nextCursor: String(numberOf(conversation)) };
      }
      const exported = await this.whole(conversation);
      for (const { data } of exported.events) bytes += data.text.length;
      for (const { content } of exported.promptInputs) bytes += content.text.length;
      conversations.push(exported);
    }
    return { userId, conversations };
  }

  /** The events hold what the rest does not: old versions of messages and summaries, and reasons. */
  private async whole(conversation: Conversation): Promise<Exported> {
    const { head, transcript, summaries } = conversation.state;
    const events: EventView[] = [];
    for await (const event of eventViews(this.ports.store.log, conversation)) events.push(event);
    return {
      ...(await conversationView(conversation, await this.settings.of(conversation))),
      turns: await turnViews(conversation, [...transcript.standing()]),
      pins: await Promise.all(head.pins.map((pin) => pinView(conversation, pin))),
      summaries: await summaryViews(conversation, summaries.all()),
      events,
      promptInputs: await this.promptInputs(conversation),
    };
  }

  private async promptInputs(conversation: Conversation): Promise<Exported['promptInputs']> {
    const inputs: Exported['promptInputs'] = [];
    for await (const { event, json } of scanInputs(this.ports.store, conversation, {
      first: 1,
      last: Infinity,
    })) {
      inputs.push({
        kind: event.data.kind,
        recordedAt: timeOf(event.recordedAt),
        actor: event.actor,
        content: new JsonText(json),
      });
    }
    return inputs;
  }
}
