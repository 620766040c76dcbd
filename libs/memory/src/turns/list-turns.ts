import type { ResponseOf } from '#contracts';
import { Conversations, HandlesQuery, maxPageBytes, pageOf, pageStart, PastStates } from '../core/index.js';
import type { Call } from '../core/index.js';
import { scanTurns, type TurnView } from './turn-view.js';

@HandlesQuery('listTurns')
export class ListTurnsHandler {
  constructor(
    private readonly conversations: Conversations,
    private readonly pastStates: PastStates,
  ) {}

  async execute(call: Call<'listTurns'>): Promise<ResponseOf<'listTurns'>> {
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
