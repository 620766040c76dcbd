export interface TurnRange {
  readonly firstTurn: number;
  readonly lastTurn: number;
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

export function percent(share: number): string {
  return `${share * 100}%`;
}
