/** At most `count` of the items, at even distances from each other. */
export function spread<Item>(items: readonly Item[], count: number): Item[] {
  if (items.length <= count) return [...items];
  const distance = items.length / count;
  return Array.from({ length: count }, (_, index) => items[Math.floor((index + 0.5) * distance)]!);
}
