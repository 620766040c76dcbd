const numbers = new WeakMap<object, number>();
let count = 0;

/** A number that stands for this one object, for use in a key. */
export function numberOf(object: object): number {
  if (!numbers.has(object)) numbers.set(object, ++count);
  return numbers.get(object)!;
}
