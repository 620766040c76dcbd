import { useState } from 'react';
import { type Route, useRoute, type View } from '../navigation/route.js';

interface Left {
  readonly route: Route;
  readonly historyRevision: number | undefined;
}

/** The route of each view's tab, which leads back to the page, the summary or the search that was open there. */
export function useViewRoutes(historyRevision: number | undefined): (view: View) => Route {
  const route = useRoute();
  const { conversation, view: open = 'transcript', at } = route;
  const [left, setLeft] = useState<Partial<Record<View, Left>>>({});
  if (left[open]?.route !== route || left[open].historyRevision !== historyRevision)
    setLeft({ ...left, [open]: { route, historyRevision } });

  return (view) => {
    const { before, summary, text, turn, message } = left[view]?.route ?? {};
    const tab = { conversation, view, at };
    if (view === 'log') return { ...tab, before };
    if (view === 'summaries') return { ...tab, summary };
    // A change to the messages may have been a redaction of the text that was searched for.
    if (view !== 'transcript' || left[view]?.historyRevision !== historyRevision) return tab;
    // Without a turn, the transcript opens where the reader had scrolled to.
    return { ...tab, text, message, turn: view === open ? turn : undefined };
  };
}
