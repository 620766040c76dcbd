import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import type { ResponseOf } from '#contracts';
import { ApiQuery } from '../api/call.js';
import { maxPageBytes, pageOf, pageStart } from '../api/paging.js';
import { Conversations } from '../conversations/conversations.js';
import { PastStates } from '../conversations/past-states.js';
import { scanTurns, type TurnView } from './turn-view.js';

export class ListTurns extends ApiQuery<'listTurns'> {}

@QueryHandler(ListTurns)
export class ListTurnsHandler implements IQueryHandler<ListTurns> {
  constructor(
    private readonly conversations: Conversations,
    private readonly pastStates: PastStates,
  ) {}

  async execute({ call }: ListTurns): Promise<ResponseOf<'listTurns'>> {
    const { request } = call;
    const conversation = await this.conversations.get(call);
    const { head, transcript } = await this.pastStates.of(conversation, request);
    const { revision, historyRevision } = head;
    const [from, to, start] = [Math.max(1, request.from ?? 1), request.to ?? Infinity, pageStart(request)];
    const standing = request.newestFirst
      ? transcript.standingBackFrom(Math.min(to, start ?? to), from)
      : transcript.standing(Math.max(from, start ?? from), to);
    const { items, nextCursor } = pageOf(standing, request, ({ turn }) => turn);

    const turns: TurnView[] = [];
    let bytes = 0;
    for await (const view of scanTurns(conversation, items, request)) {
      turns.push(view);
      for (const { message } of view.messages) bytes += message.text.length;
      if (bytes > maxPageBytes) break;
    }
    const unread = items[turns.length];
    return { turns, revision, historyRevision, nextCursor: unread ? String(unread.turn) : nextCursor };
  }
}
