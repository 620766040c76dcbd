import { fromRuns } from '#conversation';
import { carrySetup } from '#messages';
import { contentOf, type MessageContent } from '../../request.js';
import type { ItemOfTurn, RenderRequest } from '../shared/items.js';

function comesAfter({ turn, item }: ItemOfTurn, carried: MessageContent): boolean {
  if (turn !== carried.turn) return turn > carried.turn;
  return item.kind === 'turn' && item.messages.some(({ messageId }) => messageId > carried.entry.messageId);
}

/** The turns, with the changes of tools and effort that left-out messages made, each where its message stood. */
export function withCarriedSetup(
  { selection, contents }: RenderRequest,
  turns: readonly ItemOfTurn[],
): readonly ItemOfTurn[] {
  if (!selection.carried) return turns;
  let pending = fromRuns(selection.carried).flatMap(
    (revision) => contentOf(contents, 'message', revision) ?? [],
  );
  const standIns = (turn: number, leftOut: readonly MessageContent[]): ItemOfTurn[] => {
    const messages = carrySetup(
      leftOut.map(({ message, entry }) => ({ message, messageId: entry.messageId })),
      selection,
    );
    return messages.length === 0 ? [] : [{ turn, item: { kind: 'turn', messages } }];
  };
  const placed = turns.flatMap((own) => {
    const before = pending.filter((carried) => comesAfter(own, carried));
    if (before.length === 0) return own;
    pending = pending.filter((carried) => !comesAfter(own, carried));
    return [...standIns(own.turn, before), own];
  });
  return [...placed, ...standIns(selection.latestTurn, pending)];
}
