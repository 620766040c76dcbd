import type { Draft } from './draft.js';
import { endsWithHostedResult } from './hosted-calls.js';
import { closing, isReply, needsUserBefore } from './roles.js';

/** Drops each message that was meant for one reply and has had it, where the provider would not hide it itself. */
export function dropClearedMessages(draft: Draft): void {
  const { pieces, mends } = draft;
  for (let index = pieces.findLastIndex(isReply) - 1; index >= 0; index--) {
    const { isTurnScoped, isInPlace, messageId } = pieces[index]!;
    if (!isTurnScoped || isInPlace) continue;
    draft.replace(index, index + 1, []);
    if (index < draft.instructionCount) draft.instructionCount--;
    mends.push({ kind: 'system_cleared', messageId });
  }
}

/** Mends the messages between two replies, from `start` up to `end`. */
function placeAfterUser(draft: Draft, start: number, end: number): void {
  const run = draft.pieces.slice(start, end);
  const systems = run.filter(needsUserBefore);
  if (systems.length === 0) return;
  const lastOfUser = run.findLastIndex(({ isInPlace }) => !isInPlace);
  if (lastOfUser === -1) {
    const changesTools = systems.some(({ message }) => message.changesSetup === 'tools');
    if (changesTools || !endsWithHostedResult(draft.pieces[start - 1], draft.target))
      draft.addWords(start, 'user', closing, 'filler_added');
    return;
  }
  const before = run.slice(0, lastOfUser + 1);
  const early = before.filter(needsUserBefore);
  if (early.length === 0) return;
  draft.replace(start, start + before.length, [...before.filter((own) => !needsUserBefore(own)), ...early]);
  for (const { messageId } of early) draft.mends.push({ kind: 'system_moved', messageId });
}

/** Claude takes a system message only after the user's messages and before its reply. */
export function placeSystemMessages(draft: Draft): void {
  const { pieces, instructionCount } = draft;
  if (!pieces.some(needsUserBefore)) return;
  let end = pieces.length;
  for (let index = end - 1; index >= instructionCount - 1; index--) {
    if (index >= instructionCount && !isReply(pieces[index]!)) continue;
    placeAfterUser(draft, index + 1, end);
    end = index;
  }
}
