import type { EventData, Proposed } from '../events.js';
import { hasNumber, overlaps, type Runs, toRuns } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import { type Summary, versionsOf } from '../state/summary-tree.js';
import { allRevisionsOf, type Turn } from '../state/transcript.js';
import { invalidateAll } from '../summaries/invalidate.js';

/** A replacement for the content of event `of`. */
export interface MaskedCopy extends Omit<EventData<'ContentMasked'>, 'historyRevision'> {
  readonly content: string;
  /** With `turn`: the message of which `of` is a version. */
  readonly messageId?: number;
}

/** What one redaction or expiry is to erase. `erase` makes its events. */
export interface Erasure {
  readonly cause: EventData<'ContentErased'>['cause'];
  readonly reason?: string;
  /** Turns that lose every version of every message. */
  readonly turns?: readonly Turn[];
  /** Summaries that lose every revision, as do all that were built on them: any may paraphrase the text. */
  readonly summaries: readonly Summary[];
  /** Other events that lose their content. */
  readonly revisions?: readonly number[];
  readonly copies?: readonly MaskedCopy[];
  /** The inputs of recorded prompts. */
  readonly receiptRevisions?: readonly number[];
  readonly receiptsThrough?: number;
}

/** The events of one erasure: what is erased, the masked copies that replace it, and the summaries to rebuild. */
export function erase(state: ConversationState, erasure: Erasure): Proposed[] {
  const { cause, reason, summaries, receiptsThrough } = erasure;
  const { turns = [], revisions = [], copies = [], receiptRevisions = [] } = erasure;
  const derived = state.summaries.withDependents(summaries.map((summary) => summary.summaryId));
  const holders = [
    ...turns.flatMap(allRevisionsOf),
    ...derived.flatMap(versionsOf).map((version) => version.revision),
    ...revisions,
    ...copies.map((copy) => copy.of),
  ].flatMap((revision) => state.erasures.holderOf(revision) ?? []);
  if (holders.length + receiptRevisions.length === 0) return [];

  const changesMessages = turns.length > 0 || copies.some((copy) => copy.turn !== undefined);
  const historyRevision = state.head.historyRevision + (changesMessages ? 1 : 0);
  // `onContentErased` drops erased pins only if the event names turns, which a redaction of expired turns does not.
  const unpinned = turns.length > 0 ? [] : state.head.pins.filter(({ pinId }) => revisions.includes(pinId));
  return [
    {
      type: 'ContentErased',
      data: {
        cause,
        historyRevision,
        turns: toRuns(turns.map(({ turn }) => turn)),
        revisions: toRuns(holders),
        receiptRevisions: toRuns(receiptRevisions),
        receiptsThrough,
      },
      content: reason === undefined ? undefined : JSON.stringify({ reason }),
    },
    ...copies.map(({ content, messageId: _messageId, ...data }): Proposed => ({
      type: 'ContentMasked',
      data: { ...data, historyRevision },
      content,
    })),
    ...unpinned.map(({ pinId }): Proposed => ({ type: 'PinRemoved', data: { pinId } })),
    ...invalidateAll(summaries, cause),
  ];
}

/** The reasons, failure details and pins that were written about these turns. */
export function remarksOn(state: ConversationState, turns: Runs): number[] {
  return [...state.remarks.ascending()]
    .filter((remark) => overlaps(turns, remark))
    .map(({ revision }) => revision);
}

/** The repairs that were asked of a summary over these turns, and so may quote them. */
export function repairsOn(state: ConversationState, turns: Runs): number[] {
  return [...state.repairs.ascending()]
    .filter(
      ({ quotes, origins }) =>
        quotes.some(({ turn }) => hasNumber(turns, turn)) ||
        state.summaries.getAll(origins).some((origin) => overlaps(turns, origin)),
    )
    .map((repair) => repair.repairId);
}
