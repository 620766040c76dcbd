import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import type { ResponseOf } from '#contracts';
import { ApiQuery } from '../api/call.js';
import { pageOf } from '../api/paging.js';
import { Conversations } from '../conversations/conversations.js';
import { PastStates } from '../conversations/past-states.js';
import { pinView } from './pin-view.js';

export class ListPins extends ApiQuery<'listPins'> {}

@QueryHandler(ListPins)
export class ListPinsHandler implements IQueryHandler<ListPins> {
  constructor(
    private readonly conversations: Conversations,
    private readonly pastStates: PastStates,
  ) {}

  async execute({ call }: ListPins): Promise<ResponseOf<'listPins'>> {
    const conversation = await this.conversations.get(call);
    const { head } = await this.pastStates.of(conversation, call.request);
    const { items, nextCursor } = pageOf(head.pins, call.request, ({ pinId }) => pinId);
    return { pins: await Promise.all(items.map((pin) => pinView(conversation, pin))), nextCursor };
  }
}
