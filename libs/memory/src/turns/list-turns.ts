import { JsonText, type RequestOf, type ResponseOf } from '#contracts';
import { currentUiCopiesOf, findById, indexOfMessage, narrowTurn, publicId } from '#conversation';
import type { ConversationState, Tagged, Turn } from '#conversation';
import { Conversations, HandlesQuery, maxPageBytes, pageOf, pageStart, PastStates } from '../core/index.js';
import type { Call, Conversation } from '../core/index.js';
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
    const state = await this.pastStates.of(conversation, request);
    const { head, transcript } = state;
    const { revision, historyRevision, issuedTurn: highestTurn } = head;
    const [from, to, start] = [Math.max(1, request.from ?? 1), request.to ?? Infinity, pageStart(request)];
    const standing = request.newestFirst
      ? transcript.standingBackFrom(Math.min(to, start ?? to), from)
      : transcript.standing(Math.max(from, start ?? from), to);
    const { items, nextCursor } = pageOf(standing, request, ({ turn }) => turn);

    const parts = partsOf(conversation.state, items, request);

    const turns: TurnView[] = [];
    let bytes = 0;
    for await (const view of scanTurns(
      conversation,
      parts.map(({ turn }) => turn),
      request,
    )) {
      const { nextMessageId } = parts[turns.length]!;
      const uiCopies = request.uiCopies ? await uiCopiesIn(conversation, state, items[turns.length]!) : [];
      turns.push({
        ...view,
        nextMessageId,
        uiCopies: uiCopies.length > 0 ? { messages: uiCopies } : undefined,
      });
      for (const copy of uiCopies) bytes += copy.text.length;
      for (const { message } of view.messages) bytes += message.text.length;
      if (bytes > maxPageBytes) break;
    }
    const unread = items[turns.length];
    return {
      turns,
      revision,
      historyRevision,
      highestTurn,
      nextCursor: unread ? String(unread.turn) : nextCursor,
    };
  }
}

/** An outdated copy is left out: it shows messages that have since been edited or retracted. */
async function uiCopiesIn(
  { contents }: Conversation,
  state: ConversationState,
  turn: Turn,
): Promise<JsonText[]> {
  const current = currentUiCopiesOf(state, turn);
  const revisions = current.toSorted((a, b) => a.start - b.start).map(({ revision }) => revision);
  const copies: JsonText[] = [];
  for await (const content of contents.scan(revisions)) if (content) copies.push(new JsonText(content.json));
  return copies;
}

/** The messages of each turn that the request asks for. An agent's turn can have too many to read at once. */
function partsOf(
  state: Tagged,
  turns: readonly Turn[],
  request: Pick<RequestOf<'listTurns'>, 'fromMessageId' | 'toMessageId' | 'maxMessages'>,
): { turn: Turn; nextMessageId?: string }[] {
  // A bound need not be a message that still stands: a span keeps its ends through a rewind.
  const boundOf = (path: 'fromMessageId' | 'toMessageId'): number | undefined => {
    const id = request[path];
    return id === undefined ? undefined : findById(state, { kind: 'message', id, path }, (bound) => bound);
  };
  const first = boundOf('fromMessageId') ?? 0;
  const last = boundOf('toMessageId') ?? Infinity;
  return turns.map((turn) => {
    const { messages } = turn;
    const start = indexOfMessage(first, messages);
    const end = indexOfMessage(last + 1, messages);
    const cut = Math.min(end, start + (request.maxMessages ?? Infinity));
    if (cut - start === messages.length) return { turn };
    const nextMessageId = cut < end ? publicId(state, 'message', messages[cut]!.messageId) : undefined;
    return { turn: narrowTurn(turn, messages.slice(start, cut)), nextMessageId };
  });
}
