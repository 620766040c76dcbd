import { useEffect, useState } from 'react';
import { useChat } from '../api/chat.js';
import { amendRoute, useRoute } from '../navigation/route.js';
import type { Anchor } from './anchor.js';

export interface ReaderPlace {
  /** Changes each time that the reader asks for another place. */
  readonly request: string;
  /** Where the reader has scrolled to since then. */
  readonly recall: () => Anchor | undefined;
  readonly remember: (anchor: Anchor) => void;
  /** Without a turn, it goes to the end. */
  readonly jump: (turn: number | undefined, message?: string) => void;
}

/** It outlives the transcript, which is unmounted while another view is open. */
let saved: { conversationId: string; visit: number; request: string; anchor: Anchor } | undefined;

/** Keeps the reader's place while the slider moves, and while other views are open. */
export function useReaderPlace(): ReaderPlace {
  const { conversationId } = useChat().api;
  const route = useRoute();
  // Asking for the turn that the route already names must also scroll back to it.
  const [jumps, setJumps] = useState(0);
  const request = `${route.turn} ${route.message} ${jumps}`;

  // A link to a turn goes to that turn, but the browser's Back button returns to where the reader was. Only a note
  // in the history's entry tells the two apart.
  const [visit] = useState(() => {
    const isBack = (history.state as { visit?: number } | null)?.visit === saved?.visit;
    const isReturn = saved?.conversationId === conversationId && (isBack || route.turn === undefined);
    saved = saved && isReturn ? { ...saved, request } : undefined;
    return saved?.visit ?? Date.now();
  });
  useEffect(() => history.replaceState({ visit }, ''), [visit, route]);

  return {
    request,
    recall: () => (saved?.request === request ? saved.anchor : undefined),
    remember: (anchor) => void (saved = { conversationId, visit, request, anchor }),
    jump(turn, message) {
      setJumps(jumps + 1);
      amendRoute({ turn, message });
    },
  };
}
