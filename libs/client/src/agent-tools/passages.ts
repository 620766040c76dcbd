import type { Item } from '../calls.js';
import { compare, type Cursor, type PageEntry } from './page.js';
import { entriesOf, type ToolContext } from './tool.js';

const turnsPerRead = 32;
/** A longer turn is read in parts, so that one page of it costs the same however long it is. */
const maxMessages = 100;

/** Messages of one turn. Both ends are included, and one that is absent is the turn's own. */
export interface MessageRange {
  readonly turn: number;
  readonly fromMessageId?: string | undefined;
  readonly toMessageId?: string | undefined;
}

/** The plain text of these turns, in any format, a passage at a time. It reads little that is before `start`. */
export async function* passagesOfTurns(
  context: ToolContext,
  { firstTurn, lastTurn }: { firstTurn: number; lastTurn: number },
  start: Cursor,
): AsyncGenerator<PageEntry, void> {
  const { backend, options, conversationId } = context;
  let from = Math.max(firstTurn, start.turn);
  if (from === start.turn && from <= lastTurn && start.part !== undefined)
    yield* passagesOfMessages(context, { turn: from++ }, start);
  if (from > lastTurn) return;

  const request = { conversationId, from, to: lastTurn, plain: true, limit: turnsPerRead, maxMessages };
  const turns = entriesOf(
    (cursor) => backend.listTurns({ ...request, cursor }, options),
    (page) => page.turns,
  );
  for await (const turn of turns) {
    yield* entriesIn(turn, undefined);
    if (turn.nextMessageId !== undefined)
      yield* passagesOfMessages(context, { turn: turn.turn, fromMessageId: turn.nextMessageId }, start);
  }
}

/** The same for a range of messages. */
export async function* passagesOfMessages(
  { backend, options, conversationId }: ToolContext,
  { turn, fromMessageId, toMessageId }: MessageRange,
  start: Cursor,
): AsyncGenerator<PageEntry, void> {
  if (turn < start.turn) return;
  const request = { conversationId, from: turn, to: turn, toMessageId, plain: true, maxMessages };
  const resumes = compare({ turn, part: fromMessageId, index: 0 }, start) < 0;
  let part = resumes ? start.part : fromMessageId;
  do {
    const [found] = (await backend.listTurns({ ...request, fromMessageId: part }, options)).turns;
    if (!found) return;
    yield* entriesIn(found, part);
    part = found.nextMessageId;
  } while (part !== undefined);
}

function entriesIn({ turn, messages, erased }: Item<'listTurns'>, part: string | undefined): PageEntry[] {
  const items: PageEntry['item'][] = messages.flatMap(({ messageId, sentAt, plain }) =>
    (plain?.passages ?? []).map(({ role, text }) => ({ turn, messageId, sentAt, role, text })),
  );
  if (erased) items.push({ turn, erased, text: '' });
  return items.map((item, index) => ({ turn, part, index, item }));
}
