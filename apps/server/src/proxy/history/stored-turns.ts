import { type Finish, maxPageSize, type RequestOf } from '#contracts';
import type { FoundItems, ReplyPlace, TurnEnd } from '#memory';
import { type Message, type ModelTable, restoreMessage } from '#messages';
import type { AuthorizedCall } from '#service';

export interface StoredMessage {
  readonly messageId: string;
  readonly message: Message;
  readonly finish?: Finish | undefined;
  readonly model?: string | undefined;
  readonly masked?: boolean | undefined;
  readonly sentAt: string;
  readonly receiptId?: string | undefined;
  readonly sourceId?: string | undefined;
  readonly reasoningTokens?: number | undefined;
}

export interface StoredTurn {
  readonly turn: number;
  readonly messages: readonly StoredMessage[];
  readonly erased?: boolean | undefined;
}

export interface StoredTurns {
  /** Oldest first. */
  readonly turns: readonly StoredTurn[];
  readonly historyRevision: number;
}

/** The last few messages of the latest turn, and what is known of the others. */
export type StoredTurnEnd = Pick<StoredTurns, 'turns'> & Pick<TurnEnd, 'isWhole' | 'usesCall'>;

/** What the proxy reads and changes the stored history through, as the request's caller. */
export interface HistoryAccess extends AuthorizedCall {
  readonly models: ModelTable;
  readonly latestTurnEnd: (conversationId: string, messageCount: number) => Promise<TurnEnd>;
  readonly findReply: (conversationId: string, sourceId: string) => Promise<ReplyPlace | undefined>;
  readonly findItems: (conversationId: string, itemIds: ReadonlySet<string>) => Promise<FoundItems>;
}

/** The latest turn, with only its last `messageCount` messages. */
export async function readTurnEnd(
  { latestTurnEnd }: HistoryAccess,
  conversationId: string,
  messageCount: number,
): Promise<StoredTurns & StoredTurnEnd> {
  const end = await latestTurnEnd(conversationId, messageCount);
  return { ...end, turns: restoreTurns(end.turns) };
}

type TurnsQuery = Pick<
  RequestOf<'listTurns'>,
  'conversationId' | 'limit' | 'newestFirst' | 'from' | 'to' | 'atRevision' | 'fromMessageId' | 'maxMessages'
>;

export async function readTurns(
  { execute }: AuthorizedCall,
  query: TurnsQuery,
): Promise<StoredTurns & { readonly hasMore: boolean }> {
  const { turns, historyRevision, nextCursor } = await execute('listTurns', query);
  const restored = restoreTurns(turns);
  const hasMore = nextCursor !== undefined;
  return { turns: query.newestFirst ? restored.reverse() : restored, historyRevision, hasMore };
}

export function lastTurns(
  access: AuthorizedCall,
  conversationId: string,
  limit: number,
  part: Pick<TurnsQuery, 'maxMessages'> = {},
): ReturnType<typeof readTurns> {
  return readTurns(access, {
    conversationId,
    limit: Math.min(limit, maxPageSize),
    newestFirst: true,
    ...part,
  });
}

function restoreTurns(turns: TurnEnd['turns']): StoredTurn[] {
  return turns.map((turn) => ({
    ...turn,
    messages: turn.messages.map((stored) => ({
      ...stored,
      message: restoreMessage(stored.format, stored.message.text, stored.tokens),
    })),
  }));
}

/**
 * Whether a reply was cut off on its way to the app, so that the same request again is a retry. A reply that reached
 * its token cap is `stopped` too, but did arrive, so a second "Continue." after it is a new message. The two differ in
 * `model`, which is stored only with a reply that arrived.
 */
export function wasInterrupted({ finish, model }: StoredMessage): boolean {
  return finish === 'error' || (finish === 'stopped' && model === undefined);
}
