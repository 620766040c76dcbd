import { z } from 'zod';
import { timeIfAny } from '#contracts';
import { type ConversationState, type EventType, publicId, type Recorded, sweepOf } from '#conversation';

const maxIds = 100;

/** What the feed stores of one event. It outlives erasures, so it holds no text and no caller's id. */
export const feedEntrySchema = z.object({
  type: z.string(),
  recordedAt: z.number(),
  actor: z.string(),
  stream: z.object({ id: z.int(), name: z.string() }),
  data: z.record(z.string(), z.unknown()),
});

export type FeedEntry = z.infer<typeof feedEntrySchema>;

/** Undefined for an event that the feed leaves out after all. */
type Describe<Type extends EventType> = (
  data: Recorded<Type>['data'],
  context: { state: ConversationState; revision: number },
) => FeedEntry['data'] | undefined;

const descriptions: { [Type in EventType]?: Describe<Type> } = {
  SummarizingFailed: ({ code, firstTurn, lastTurn, summaryId }, { state }) => ({
    code,
    firstTurn,
    lastTurn,
    summaryId: summaryId && publicId(state, 'summary', summaryId),
  }),
  // The other causes are edits, whose summaries are rebuilt unasked, and erasures, which have their own entry.
  SummariesInvalidated: ({ cause, summaryIds, sweepId }, { state }) =>
    cause === 'command'
      ? { summaryIds: summaryIds.slice(0, maxIds).map((id) => publicId(state, 'summary', id)), sweepId }
      : undefined,
  RepairStarted: ({ summaryId, sweepId }, { state, revision }) => ({
    repairId: publicId(state, 'repair', revision),
    summaryId: publicId(state, 'summary', summaryId),
    sweepId,
  }),
  RepairEnded: ({ repairId, status }, { state }) => ({
    repairId: publicId(state, 'repair', repairId),
    status,
    sweepId: state.repairs.get(repairId)?.sweepId,
  }),
  ContentErased: ({ cause }, { state: { head } }) =>
    head.sweep ? undefined : { cause, isUserLog: head.isUserLog },
  ConversationDeleted: (_data, { state }) => ({ isUserLog: state.head.isUserLog }),
  SweepStarted: ({ sweepId, action, summarizerVersion, since, until }) => ({
    sweepId,
    action,
    summarizerVersion,
    since: timeIfAny(since),
    until: timeIfAny(until),
  }),
  SweepEnded: ({ status }, { state }) => {
    const { sweepId, action, counts } = sweepOf(state);
    return { sweepId, action, status, ...counts };
  },
};

export function mayBeInFeed({ type }: { type: string }): boolean {
  return Object.hasOwn(descriptions, type);
}

export function describeForFeed<Type extends EventType>(
  state: ConversationState,
  { type, data, revision }: Recorded<Type>,
): FeedEntry['data'] | undefined {
  return descriptions[type]?.(data, { state, revision });
}
