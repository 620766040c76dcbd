import { useState } from 'react';
import { type Route, useRoute, type View } from '../navigation/route.js';
import { useSearchKey } from '../redaction/clear-searches.js';

interface Left {
  readonly route: Route;
  readonly searchKey: number;
}

/** The route of each view's tab, which leads back to the page, the summary or the search that was open there. */
export function useViewRoutes(): (view: View) => Route {
  const route = useRoute();
  const searchKey = useSearchKey();
  const { conversation, view: open = 'transcript', at } = route;
  const [left, setLeft] = useState<Partial<Record<View, Left>>>({});
  if (left[open]?.route !== route || left[open].searchKey !== searchKey)
    setLeft({ ...left, [open]: { route, searchKey } });

  return (view) => {
    const { before, summary, text, turn, message } = left[view]?.route ?? {};
    const tab = { conversation, view, at };
    if (view === 'log') return { ...tab, before };
    if (view === 'summaries') return { ...tab, summary };
    // A redaction clears every search, since it may have erased the text that was searched for.
    if (view !== 'transcript' || left[view]?.searchKey !== searchKey) return tab;
    // Without a turn, the transcript opens where the reader had scrolled to.
    return { ...tab, text, message, turn: view === open ? turn : undefined };
  };
}
