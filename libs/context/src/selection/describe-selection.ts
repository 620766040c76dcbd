import type { z } from 'zod';
import type { receiptSchema } from '#contracts';
import { gapsIn, mergeRuns, publicId } from '#conversation';
import type { Borrowed } from '../borrowed.js';
import { memoryIdOf } from './borrowings.js';
import type { SelectedSummary, Selection, TurnSpan } from './selection.js';

export type SelectionDescription = Pick<
  z.infer<typeof receiptSchema>,
  'strategy' | 'format' | 'model' | 'budget' | 'tokens' | 'parts' | 'adjustments' | 'constraintsLeftOut'
>;

type Part = SelectionDescription['parts'][number];
type TurnsPart = Part & { firstTurn: number; lastTurn: number };

function spanParts(kind: 'turns' | 'recalled', spans: readonly TurnSpan[] = []): TurnsPart[] {
  return spans.map(({ firstTurn, lastTurn, tokens }) => ({ kind, firstTurn, lastTurn, tokens }));
}

/** By the stream's id in the selection. A deleted conversation has none, and nor has a user's log. */
export type ConversationIds = ReadonlyMap<number, string>;

/** Turns are named only beside their conversation, so that they never pass for the prompt's own. */
function borrowedParts(ids: ConversationIds, borrowed: readonly Borrowed[] = []): Part[] {
  return borrowed.map((each) => {
    const conversationId = ids.get(each.streamId);
    return {
      ...(each.isMemory ? { kind: 'memory', memoryId: memoryIdOf(each) } : { kind: 'recalled' }),
      ...(conversationId !== undefined && { conversationId, firstTurn: each.turn, lastTurn: each.turn }),
      tokens: each.tokens,
    };
  });
}

/** What a receipt says of its prompt. Each turn up to the latest is in a part. */
export function describeSelection(
  selection: Selection,
  tag: string,
  ids: ConversationIds = new Map(),
): SelectionDescription {
  const { strategy, format, model, budget, tokens, instructions, latestTurn } = selection;
  const { pins = [], summaries = [], documents = [], adjustments = [], constraintsLeftOut = 0 } = selection;
  const state = { head: { tag } };

  const messageIdsOf = (span?: { firstMessage: number; lastMessage: number }): Partial<Part> | undefined =>
    span && {
      firstMessageId: publicId(state, 'message', span.firstMessage),
      lastMessageId: publicId(state, 'message', span.lastMessage),
    };
  const summaryPart = (kind: Part['kind'], selected: SelectedSummary): TurnsPart => {
    const { firstTurn, lastTurn, span, tokens: size, summaryRevision } = selected;
    const summaryId = publicId(state, 'summary', selected.summaryId);
    return { kind, firstTurn, lastTurn, ...messageIdsOf(span), summaryId, summaryRevision, tokens: size };
  };
  const history = [
    ...spanParts('turns', selection.turns),
    ...summaries.map((own) => summaryPart('summary', own)),
  ];
  const recalled = [
    ...spanParts('recalled', selection.recalled),
    ...(selection.corrections ?? []).map((own) => summaryPart('recalled', own)),
  ];
  const held = mergeRuns([...history, ...recalled].map((part) => [part.firstTurn, part.lastTurn]));
  for (const [firstTurn, lastTurn] of gapsIn({ firstTurn: 1, lastTurn: latestTurn }, held)) {
    history.push({ kind: 'omitted', firstTurn, lastTurn, tokens: 0 });
  }

  return {
    strategy,
    format,
    ...(model !== undefined && { model }),
    budget,
    tokens,
    parts: [
      ...(instructions ? [{ kind: 'instructions' as const, tokens: instructions.tokens }] : []),
      ...pins.map((pin): Part => ({ kind: 'pin', ...pin, pinId: publicId(state, 'pin', pin.pinId) })),
      ...borrowedParts(ids, selection.borrowed?.block),
      ...history.sort((a, b) => a.firstTurn - b.firstTurn),
      ...borrowedParts(ids, selection.borrowed?.recalled),
      ...recalled,
      ...documents.map((size): Part => ({ kind: 'document', tokens: size })),
    ],
    adjustments: adjustments.map(({ kind, count, turn, messageId }) => ({
      kind,
      count,
      ...(turn && { turn }),
      ...(messageId && { messageId: publicId(state, 'message', messageId) }),
    })),
    constraintsLeftOut,
  };
}
