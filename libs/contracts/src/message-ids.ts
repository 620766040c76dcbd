/** The number that ends a message's id. It rises from each message of a turn to the next, though not by one. */
export function messageNumber(messageId: string): number {
  return Number(messageId.slice(messageId.lastIndexOf('_') + 1));
}

/** Where a summary starts, or any other range that may be a part of a turn. */
interface Start {
  readonly firstTurn: number;
  readonly firstMessageId?: string | undefined;
}

/** Sorts ranges by where they start. Whole turns come before a part of their first turn. */
export function byStart(a: Start, b: Start): number {
  const [aMessage, bMessage] = [a, b].map(({ firstMessageId = '0' }) => messageNumber(firstMessageId));
  return a.firstTurn - b.firstTurn || aMessage! - bMessage!;
}
