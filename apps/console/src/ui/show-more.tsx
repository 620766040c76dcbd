import { type ReactNode, useState } from 'react';
import { number } from './format.js';

interface ShowMoreProps<Item> {
  readonly items: readonly Item[];
  /** How many to show at first. */
  readonly first: number;
  readonly children: (item: Item, index: number) => ReactNode;
}

/** The start of a list that has no bound, and a button for more of it. */
export function ShowMore<Item>({ items, first, children }: ShowMoreProps<Item>): ReactNode {
  const [added, setAdded] = useState(0);
  const shown = first + added;
  return (
    <>
      {items.slice(0, shown).map(children)}
      {items.length > shown && (
        <button className="link" onClick={() => setAdded(added + shown * 3)}>
          {number(items.length - shown)} more
        </button>
      )}
    </>
  );
}
