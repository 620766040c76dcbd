import {
  type Erasure,
  type Occurrence,
  sharedOccurrences,
  type SharedPart,
  sharedTurnRedaction,
  textRedaction,
  toRuns,
  turnRedaction,
} from '#conversation';
import type { Pattern } from '#messages';
import type { Conversation } from '../core/index.js';
import { messageIdsOf, withQuotes } from './erase-quotes.js';
import { headersOf } from './headers-of.js';
import { InputScan } from './input-scan.js';
import type { QuoteIndex, QuoteIndexes } from './quote-index.js';
import { reasonWithoutQuotes } from './reason-without-quotes.js';
import { repairsAbout } from './scan-contents.js';
import { TextScan } from './text-scan.js';

/** What a redaction is to erase, and why. */
export type Target = { readonly reason: string } & (
  { readonly pattern: Pattern } | { readonly turns: readonly number[] }
);

/** Says what to erase. It runs under the lock, so the long reading is done before it. */
export type Decision = () => Promise<Erasure>;

/** With `shared`, the redaction was asked of others in the family, and reaches only what they have in common. */
export async function prepare(
  quotes: QuoteIndexes,
  conversation: Conversation,
  target: Target,
  shared?: SharedPart,
): Promise<Decision> {
  const quoteIndex = (): Promise<QuoteIndex> => quotes.of(conversation, 'all');
  await quoteIndex();
  const place = { conversation, quoteIndex, shared };
  return 'pattern' in target ? prepareText(place, target) : prepareTurns(place, target);
}

interface Place {
  readonly conversation: Conversation;
  readonly quoteIndex: () => Promise<QuoteIndex>;
  readonly shared: SharedPart | undefined;
}

async function prepareText(
  { conversation, quoteIndex, shared }: Place,
  { pattern, reason }: Extract<Target, { pattern: Pattern }>,
): Promise<Decision> {
  const scan = new TextScan(conversation, pattern);
  await scan.catchUp();
  return async () => {
    await scan.catchUp();
    const index = await quoteIndex();
    // What came with a prompt is never copied.
    const found = shared
      ? { occurrences: reachedIn(shared, scan.occurrences, index), receiptRevisions: [] }
      : { occurrences: scan.occurrences, receiptRevisions: scan.receiptRevisions };
    return withQuotes(conversation, textRedaction(conversation.state, { pattern, reason, ...found }), {
      index,
    });
  };
}

function reachedIn(shared: SharedPart, occurrences: readonly Occurrence[], index: QuoteIndex): Occurrence[] {
  const turns = sharedOccurrences(shared, occurrences, new Set()).flatMap((found) =>
    'copy' in found ? (found.copy.turn ?? []) : [],
  );
  const quoters = index.quoting(messageIdsOf(shared.state, turns));
  return sharedOccurrences(shared, occurrences, new Set(quoters.map(({ revision }) => revision)));
}

async function prepareTurns(
  { conversation, quoteIndex, shared }: Place,
  { turns, reason }: Extract<Target, { turns: readonly number[] }>,
): Promise<Decision> {
  const { state } = conversation;
  const scan = new InputScan(conversation);
  const decide: Decision = async () => {
    const command = { turns, reason, inputs: await scan.catchUp() };
    const repairs = await repairsAbout(conversation, toRuns(turns));
    if (!shared) return turnRedaction(state, command, repairs);
    const uiCopies = await uiCopiesIn(conversation, turnsReached(turns, shared));
    return sharedTurnRedaction(shared, command, repairs, uiCopies);
  };
  // The reason was written before this call, so it cannot quote what is appended while the call waits for the lock.
  const masked = await reasonWithoutQuotes(conversation, await decide(), reason);
  return async () => {
    const redaction = { ...(await decide()), reason: masked };
    const ids = messageIdsOf(state, turnsReached(turns, shared));
    return withQuotes(conversation, redaction, { index: await quoteIndex(), ids });
  };
}

/** The revisions of all UI copies that these turns have had. Only the log tells an old one from an old message. */
async function uiCopiesIn(
  { state, store, streams }: Conversation,
  turns: readonly number[],
): Promise<Set<number>> {
  const candidates = turns.flatMap(
    (turn) => (state.uiCopies.get(turn) && state.transcript.get(turn)?.superseded) ?? [],
  );
  const revisions = new Set<number>();
  for await (const { type, revision } of headersOf(store.log, streams.events, candidates))
    if (type === 'UiCopySaved') revisions.add(revision);
  return revisions;
}

export function turnsReached(turns: readonly number[], shared: SharedPart | undefined): readonly number[] {
  return shared ? turns.filter((turn) => turn <= shared.lastTurn) : turns;
}
