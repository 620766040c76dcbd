import type { ResponseOf } from '#contracts';
import { fromRuns, instructionsTurn, type Recorded } from '#conversation';
import { type Committed, decodeEvent } from '../core/index.js';
import { decodeReceiptEvent } from '../receipts/receipt-events.js';
import { headersOf } from './headers-of.js';

export type ErasedCounts = ResponseOf<'redact'>['erased'];

/** How many stored texts of each kind these erasures took or masked. */
export async function countErased(commits: readonly Committed[]): Promise<ErasedCounts> {
  const counts: ErasedCounts = {
    messages: 0,
    instructions: 0,
    pins: 0,
    summaries: 0,
    metadata: 0,
    reasons: 0,
    tools: 0,
    documents: 0,
  };
  const count = (kind: keyof ErasedCounts): void => void (counts[kind] = (counts[kind] ?? 0) + 1);
  // One call can mask a message twice, where it quotes two conversations that are erased one after the other.
  const ownCopies = new Set<string>();
  for (const { conversation, events } of commits) {
    const { store, streams } = conversation;
    const keyOf = (revision: number): string => `${streams.events.id} ${revision}`;
    const erased = events.find((event) => event.type === 'ContentErased')?.data;
    if (!erased) continue;
    const revisions = fromRuns(erased.revisions).filter((revision) => !ownCopies.has(keyOf(revision)));
    for (const { type, revision } of events) if (type === 'ContentMasked') ownCopies.add(keyOf(revision));
    // The copy from an earlier redaction counts as what it stood for.
    const originals: number[] = [];
    for await (const stored of headersOf(store.log, streams.events, revisions)) {
      const event = decodeEvent(stored);
      if (event.type === 'ContentMasked') originals.push(event.data.of);
      else count(kindOf(event));
    }
    for await (const stored of headersOf(store.log, streams.events, originals))
      count(kindOf(decodeEvent(stored)));
    for await (const stored of headersOf(store.log, streams.receipts, fromRuns(erased.receiptRevisions))) {
      const event = decodeReceiptEvent(stored);
      if (event.type === 'InputRecorded') count(event.data.kind);
    }
  }
  return counts;
}

function kindOf(event: Recorded): keyof ErasedCounts {
  switch (event.type) {
    case 'MessageAppended':
    case 'MessageEdited':
    case 'UiCopySaved':
      return event.data.turn === instructionsTurn ? 'instructions' : 'messages';
    case 'PinAdded':
      return 'pins';
    case 'SummaryPublished':
      return 'summaries';
    case 'MemoryAsserted':
      return 'memories';
    case 'MetadataChanged':
      return 'metadata';
    default:
      return 'reasons';
  }
}
