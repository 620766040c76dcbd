import type { ResponseOf } from '#contracts';
import { type Call, Conversations, HandlesQuery, pageOf, PastStates } from '../core/index.js';
import { pinView } from './pin-view.js';

@HandlesQuery('listPins')
export class ListPinsHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly pastStates: PastStates,
  ) {}

  async execute(call: Call<'listPins'>): Promise<ResponseOf<'listPins'>> {
    const conversation = await this.conversations.get(call);
    const { head } = await this.pastStates.of(conversation, call.request);
    const { items, nextCursor } = pageOf(head.pins, call.request, ({ pinId }) => pinId);
    return { pins: await Promise.all(items.map((pin) => pinView(conversation, pin))), nextCursor };
  }
}
