import type { StoredEvent } from '../../ports/event-log.js';

// Only its events tell whether a missing key was erased, or how far a store from before watermarks went. This is
// the one place where the store looks inside a header, and it reads only fields that every version of the events has.

type Run = { first: number; last: number };
type StoredRuns = readonly (readonly [first: number, last: number])[];

interface Header {
  readonly at?: number;
  readonly data?: { readonly revisions?: StoredRuns; readonly receiptRevisions?: StoredRuns };
}

function headerOf(event: StoredEvent): Header {
  try {
    return JSON.parse(event.header.toString()) as Header;
  } catch {
    return {};
  }
}

export function timeOf(event: StoredEvent): number | undefined {
  return headerOf(event).at;
}

/** The revisions of one of a conversation's two streams whose keys this event destroyed. */
export function erasedBy(event: StoredEvent, stream: 'events' | 'receipts'): Run[] {
  if (event.type === 'ConversationDeleted') return [{ first: 1, last: Infinity }];
  if (event.type !== 'ContentErased') return [];
  const runs = headerOf(event).data?.[stream === 'events' ? 'revisions' : 'receiptRevisions'] ?? [];
  return runs.map(([first, last]) => ({ first, last }));
}
