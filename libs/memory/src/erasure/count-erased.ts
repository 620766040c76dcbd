import type { ResponseOf } from '#contracts';
import { fromRuns, instructionsTurn, mergeRuns, type Recorded, toRuns } from '#conversation';
import { giveWay } from '#pacing';
import type { EventLog, StoredEvent, Stream } from '#store';
import type { Committed } from '../conversations/commits.js';
import { decodeEvent } from '../log/event-codec.js';
import { pagesOf } from '../log/read-stream.js';
import { decodeReceiptEvent } from '../receipts/receipt-events.js';

export type ErasedCounts = ResponseOf<'redact'>['erased'];

/** Reading the headers in so short a gap costs less than another read. */
const longestGap = 32;

/** How many stored texts of each kind these erasures took or masked. */
export async function countErased(log: EventLog, commits: readonly Committed[]): Promise<ErasedCounts> {
  const counts = {
    messages: 0,
    instructions: 0,
    pins: 0,
    summaries: 0,
    metadata: 0,
    reasons: 0,
    tools: 0,
    documents: 0,
  };
  for (const { conversation, events } of commits) {
    const { streams } = conversation;
    const erased = events.find((event) => event.type === 'ContentErased')?.data;
    if (!erased) continue;
    // The copy from an earlier redaction counts as what it stood for.
    const originals: number[] = [];
    for await (const stored of headersOf(log, streams.events, fromRuns(erased.revisions))) {
      const event = decodeEvent(stored);
      if (event.type === 'ContentMasked') originals.push(event.data.of);
      else counts[kindOf(event)]++;
    }
    for await (const stored of headersOf(log, streams.events, originals))
      counts[kindOf(decodeEvent(stored))]++;
    for await (const stored of headersOf(log, streams.receipts, fromRuns(erased.receiptRevisions))) {
      const event = decodeReceiptEvent(stored);
      if (event.type === 'InputRecorded') counts[event.data.kind]++;
    }
  }
  return counts;
}

function kindOf(event: Recorded): keyof ErasedCounts {
  switch (event.type) {
    case 'MessageAppended':
    case 'MessageEdited':
      return event.data.turn === instructionsTurn ? 'instructions' : 'messages';
    case 'PinAdded':
      return 'pins';
    case 'SummaryPublished':
      return 'summaries';
    case 'MetadataChanged':
      return 'metadata';
    default:
      return 'reasons';
  }
}

async function* headersOf(
  log: EventLog,
  stream: Stream,
  revisions: readonly number[],
): AsyncGenerator<StoredEvent> {
  const wanted = new Set(revisions);
  for (const [from, to] of mergeRuns(toRuns(revisions).map(([first, last]) => [first, last + longestGap]))) {
    for await (const page of pagesOf(log, stream, { from, to: to - longestGap }))
      yield* page.filter(({ revision }) => wanted.has(revision));
    await giveWay();
  }
}
