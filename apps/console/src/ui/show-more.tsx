import { type ReactNode, useState } from 'react';
import { number } from './format.js';

interface ShowMoreProps<Item> {
  readonly items: readonly Item[];
  /** How many to show at first. */
  readonly first: number;
  /** The index of an item that must be seen, such as a search's hit, even if those before it are folded away. */
  readonly reveal?: number;
  readonly children: (item: Item, index: number) => ReactNode;
}

/** The start of a list that has no bound, and a button for more of it. */
export function ShowMore<Item>({ items, first, reveal = -1, children }: ShowMoreProps<Item>): ReactNode {
  const [added, setAdded] = useState(0);
  const shown = first + added;
  const [start, end] =
    reveal < shown ? [items.length, items.length] : [Math.max(shown, reveal - 1), reveal + 2];
  return (
    <>
      {items.slice(0, shown).map(children)}
      {start > shown && (
        <button className="link" onClick={() => setAdded(added + shown * 3)}>
          {number(start - shown)} more
        </button>
      )}
      {start < items.length && (
        <ShowMore items={items.slice(start)} first={end - start}>
          {(item, index) => children(item, start + index)}
        </ShowMore>
      )}
    </>
  );
}
