import type { EventData, Proposed } from '../events.js';
import { mergeRuns, overlaps, runOf, type Runs, toRuns } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import { type Summary, versionsOf } from '../state/summary-tree.js';
import type { Turn } from '../state/transcript.js';
import { invalidateAll } from '../summaries/invalidate.js';

/** A replacement for the content of event `of`. */
export interface MaskedCopy extends Omit<EventData<'ContentMasked'>, 'historyRevision'> {
  readonly content: string;
}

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
  readonly receiptsThrough?: EventData<'ContentErased'>['receiptsThrough'];
}

/** The events of one erasure: what goes, the copies that stand in, and the summaries to rebuild. */
export function erase(state: ConversationState, erasure: Erasure): Proposed[] {
  const {
    cause,
    reason,
    turns = [],
    summaries,
    revisions = [],
    copies = [],
    receiptRevisions = [],
  } = erasure;
  const derived = state.summaries.withDependents(summaries.map((summary) => summary.summaryId));
  const holders = [
    ...turns.flatMap((turn) => [
      ...turn.messages.map((message) => message.revision),
      ...(turn.superseded ?? []),
    ]),
    ...derived.flatMap(versionsOf).map((version) => version.revision),
    ...revisions,
    ...copies.map((copy) => copy.of),
  ].flatMap((revision) => state.erasures.holderOf(revision) ?? []);
  if (holders.length + receiptRevisions.length === 0) return [];

  const changesMessages = turns.length > 0 || copies.some((copy) => copy.turn !== undefined);
  const historyRevision = state.head.historyRevision + (changesMessages ? 1 : 0);
  // An erasure that names turns takes its pins along by itself. One of turns that had expired names none.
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
        receiptsThrough: erasure.receiptsThrough,
      },
      content: reason === undefined ? undefined : JSON.stringify({ reason }),
    },
    ...copies.map(({ content, ...data }): Proposed => ({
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
    .filter((repair) => {
      const quoted = repair.quotes.map(({ turn }) => [turn, turn] as const);
      const about = mergeRuns([...quoted, ...state.summaries.each(repair.origins).map(runOf)]);
      return about.some(([firstTurn, lastTurn]) => overlaps(turns, { firstTurn, lastTurn }));
    })
    .map((repair) => repair.repairId);
}
