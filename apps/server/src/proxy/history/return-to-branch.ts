import type { RetractedReply } from '#memory';
import { appendAgain, rewindTo } from './change-history.js';
import { type HistoryAccess, readTurns, type StoredMessage, type StoredTurn } from './stored-turns.js';

const turnsPerPage = 64;

/** Rewinds to where the branch of a retracted reply left the present history, and appends that branch again. */
export async function returnToBranch(
  access: HistoryAccess,
  conversationId: string,
  { turn, stoodAtRevision: atRevision }: RetractedReply,
): Promise<void> {
  const { historyRevision } = await readTurns(access, { conversationId, limit: 1, maxMessages: 1 });
  const branch: (readonly StoredMessage[])[] = [];
  let lastShared: StoredMessage | undefined;
  for await (const past of turnsBackFrom(access, { conversationId, to: turn, atRevision })) {
    const { turns } = await readTurns(access, { conversationId, from: past.turn, to: past.turn, limit: 1 });
    const present = turns[0]?.messages ?? [];
    // A whole turn that still stands keeps its edits. Part of one can be continued only if it is unchanged.
    const isWhole = past.turn < turn && present.at(-1)?.messageId === past.messages.at(-1)?.messageId;
    const count = isWhole ? past.messages.length : unchangedCount(past.messages, present);
    branch.unshift(past.messages.slice(count));
    lastShared = past.messages[count - 1];
    if (lastShared) break;
  }
  const end = await rewindTo(access, conversationId, lastShared?.messageId, historyRevision);
  await appendAgain(access, conversationId, branch.flat(), end);
}

function unchangedCount(past: readonly StoredMessage[], present: readonly StoredMessage[]): number {
  const changed = past.findIndex(
    ({ messageId, message }, at) =>
      present[at]?.messageId !== messageId || present[at].message.json !== message.json,
  );
  return changed < 0 ? past.length : changed;
}

async function* turnsBackFrom(
  access: HistoryAccess,
  query: { conversationId: string; to: number; atRevision: number },
): AsyncGenerator<StoredTurn> {
  for (let { to } = query; to > 0;) {
    const { turns } = await readTurns(access, { ...query, to, limit: turnsPerPage, newestFirst: true });
    yield* turns.toReversed();
    to = (turns[0]?.turn ?? 0) - 1;
  }
}
