import { conversationsKey } from '../api/chat.js';
import { queryClient } from '../api/session.js';
import { createStore, useStore } from '../api/store.js';
import { amendRoute } from '../navigation/route.js';

const redactions = createStore(0);

/**
 * An operator often searches for a text before redacting it. This empties the searches, whatever they hold, since a
 * loose redaction also erases other spellings. The list of conversations is read again, for its titles.
 */
export function clearSearches(): void {
  amendRoute({ text: undefined });
  void queryClient.resetQueries({ queryKey: conversationsKey });
  redactions.set(redactions.get() + 1);
}

/** A React `key` for a search field. It changes with `clearSearches`, which drops what was typed but not yet sent. */
export function useSearchKey(): number {
  return useStore(redactions);
}
