import type { Item } from '#client';
import { systemMessageOf } from '#contracts';
import { fields, table } from '../terminal/table.js';
import { count, historyRange } from '../terminal/text.js';
import { messageText } from './message-text.js';

type Receipt = Item<'listReceipts'>;

/** A prompt as the model gets it, and then where its tokens went. */
export function promptText(prompt: {
  messages: readonly object[];
  system?: unknown;
  receipt: Receipt;
}): string {
  const system = prompt.system === undefined ? [] : [systemMessageOf(prompt.system)];
  const messages = [...system, ...prompt.messages].map((message) => messageText(message));
  return [...messages, receiptText(prompt.receipt)].join('\n\n');
}

function receiptText(receipt: Receipt): string {
  const facts = fields({
    Receipt: receipt.receiptId ?? 'not recorded',
    Built: `${receipt.recordedAt} by ${receipt.actor}, at revision ${receipt.revision}`,
    Tokens: `${receipt.tokens} of ${receipt.budget} (${[receipt.strategy, receipt.format, receipt.model].filter(Boolean).join(', ')})`,
    Adjustments: receipt.adjustments
      .map(({ kind, turn }) => (turn ? `${kind} in turn ${turn}` : kind))
      .join(', '),
    'Left out': receipt.constraintsLeftOut > 0 ? count(receipt.constraintsLeftOut, 'constraint') : undefined,
  });
  const parts = table(receipt.parts, {
    part: (part) => part.kind,
    turns: turnsText,
    tokens: (part) => part.tokens,
    id: (part) =>
      part.summaryId ? `${part.summaryId} revision ${part.summaryRevision}` : (part.pinId ?? part.memoryId),
  });
  return `${facts}\n\n${parts}`;
}

/** The turns of a part from another conversation are that one's, so they are given with its id. */
function turnsText(part: Receipt['parts'][number]): string {
  if (part.conversationId !== undefined) return `${historyRange(part)} of ${part.conversationId}`;
  return part.kind === 'recalled' && part.firstTurn === undefined
    ? 'of a deleted conversation'
    : historyRange(part);
}
