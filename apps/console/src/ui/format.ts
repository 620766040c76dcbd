import { messageNumber } from '#contracts';

export interface TurnRange {
  readonly firstTurn: number;
  readonly lastTurn: number;
}

/** Whole turns, or with the two ids a span of messages in one turn. */
export interface HistoryRange extends TurnRange {
  readonly firstMessageId?: string;
  readonly lastMessageId?: string;
}

const numbers = new Intl.NumberFormat('en');

export function number(value: number): string {
  return numbers.format(value);
}

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${number(amount)} ${amount === 1 ? one : many}`;
}

export function span({ firstTurn, lastTurn }: TurnRange): string {
  return firstTurn === lastTurn ? number(firstTurn) : `${number(firstTurn)}–${number(lastTurn)}`;
}

export function turnRange(range: TurnRange): string {
  return `${range.firstTurn === range.lastTurn ? 'turn' : 'turns'} ${span(range)}`;
}

/** A span's messages, by the numbers that end their ids. Undefined for whole turns. */
export function messageRange({ firstMessageId, lastMessageId }: HistoryRange): string | undefined {
  if (firstMessageId === undefined || lastMessageId === undefined) return undefined;
  return `${messageNumber(firstMessageId)}–${messageNumber(lastMessageId)}`;
}

export function historyRange(range: HistoryRange): string {
  const messages = messageRange(range);
  return messages === undefined ? turnRange(range) : `messages ${messages} of ${turnRange(range)}`;
}

export function percent(share: number): string {
  return `${share * 100}%`;
}
