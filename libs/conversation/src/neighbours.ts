/** Splits the items into groups, in their order. An item joins the one before it where `belongTogether` says so. */
export function groupNeighbours<Item>(
  items: readonly Item[],
  belongTogether: (before: Item, item: Item) => boolean,
): Item[][] {
  const groups: Item[][] = [];
  for (const [index, item] of items.entries()) {
    if (index > 0 && belongTogether(items[index - 1]!, item)) groups.at(-1)!.push(item);
    else groups.push([item]);
  }
  return groups;
}
