import { useSyncExternalStore } from 'react';
import { conversationsKey } from '../api/chat.js';
import { queryClient } from '../api/session.js';
import { amendRoute } from '../navigation/route.js';

const listeners = new Set<() => void>();
let redactions = 0;

/**
 * An operator often searches for a text before redacting it. This empties the searches, whatever they hold, since a
 * loose redaction also erases other spellings. The list of conversations is read again, for its titles.
 */
export function clearSearches(): void {
  amendRoute({ text: undefined });
  void queryClient.resetQueries({ queryKey: conversationsKey });
  redactions += 1;
  for (const listener of listeners) listener();
}

/** A React `key` for a search field. It changes with `clearSearches`, which drops what was typed but not yet sent. */
export function useSearchKey(): number {
  return useSyncExternalStore(subscribe, () => redactions);
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
