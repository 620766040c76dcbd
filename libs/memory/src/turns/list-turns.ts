import { type IQueryHandler, QueryHandler } from '@nestjs/cqrs';
import type { ResponseOf } from '#contracts';
import { giveWay } from '#pacing';
import { ApiQuery } from '../api/call.js';
import { batchesOf, maxPageBytes, pageOf, pageStart } from '../api/paging.js';
import { Conversations } from '../conversations/conversations.js';
import { PastStates } from '../conversations/past-states.js';
import { type TurnView, turnViews } from './turn-view.js';

const turnsPerRead = 32;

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
    for (const batch of batchesOf(items, turnsPerRead)) {
      if (turns.length > 0) await giveWay();
      for (const view of await turnViews(conversation, batch, request)) {
        if (bytes > maxPageBytes) return { turns, revision, historyRevision, nextCursor: String(view.turn) };
        for (const { message } of view.messages) bytes += message.text.length;
        turns.push(view);
      }
    }
    return { turns, revision, historyRevision, nextCursor };
  }
}
