import { codecs } from '../formats/codecs.js';
import type { Draft } from './draft.js';
import { callsFollowUser, hasStrictRoles } from '../render/rendering.js';
import { alternateRoles, mergeBeforeCalls, mergeInstructions } from './alternate.js';
import { isPaused, pairHostedCalls } from './hosted-calls.js';
import { closing, isReply, opening } from './roles.js';
import { dropClearedMessages, placeSystemMessages } from './system-messages.js';
import { writeToolsAsText } from './tools-as-text.js';

function addOpening(draft: Draft): void {
  const { pieces, instructionCount, compaction, target } = draft;
  if (compaction) {
    // Anthropic ignores or refuses whatever stands before a compaction block, pins and summaries too.
    draft.insert(instructionCount, compaction.piece);
    if (!compaction.isFirst) draft.mends.push({ kind: 'compaction_moved' });
    return;
  }
  const first = pieces.find(({ isInPlace }, index) => index >= instructionCount && !isInPlace);
  const startsWithUser =
    hasStrictRoles(target) || callsFollowUser(target) || target.counter.rules?.alternatingRoles;
  if (startsWithUser ? first?.message.role !== 'user' : pieces.length === 0)
    draft.addWords(instructionCount, 'user', opening, 'opening_added');
}

function addClosing(draft: Draft): void {
  const { pieces, target } = draft;
  const { rules } = target.counter;
  const last = pieces.findLast(({ isInPlace }) => !isInPlace);
  if (!last || !isReply(last) || !(hasStrictRoles(target) || rules?.endsWithUser)) return;
  if (rules && isPaused(last, target)) return;
  draft.addWords(pieces.length, 'user', closing, 'closing_added');
}

/** Mends what the model would refuse in the order of the messages, which no one message shows. */
export function putInOrder(draft: Draft, { hasTools }: { hasTools: boolean }): void {
  const { target } = draft;
  const { rules } = target.counter;
  if (rules) {
    dropClearedMessages(draft);
    if (hasStrictRoles(target)) pairHostedCalls(draft);
    if (rules.knowsTools === false && !hasTools) writeToolsAsText(draft);
  }
  addOpening(draft);
  placeSystemMessages(draft);
  addClosing(draft);
  if (rules?.systemMessages === 'first' && !codecs[target.format].writeSystem) mergeInstructions(draft);
  if (callsFollowUser(target)) mergeBeforeCalls(draft);
  if (rules?.alternatingRoles) alternateRoles(draft);
}
