import type { EventData, Recorded, SummaryInput } from '../events.js';
import type { Runs, TurnRange } from '../runs.js';

export interface Pin {
  /** Also the event whose content is its text. */
  readonly pinId: number;
  readonly tokens: number;
  readonly sourceTurn?: number;
  readonly createdAt: number;
}

export type MemoryEvent = Recorded<'MemoryAsserted' | 'MemoryForgotten' | 'MemoryMarked'>;

/** Sealed text that was written about some turns, such as a reason, and so may quote them. */
export interface Remark extends TurnRange {
  readonly revision: number;
}

/** The last failed attempt at one summary. */
export interface Failure extends EventData<'SummarizingFailed'> {
  /** The event whose content is the detail. */
  readonly revision: number;
  readonly failedAt: number;
  readonly attempts: number;
}

export interface Repair extends Omit<EventData<'RepairStarted'>, 'plan' | 'follows'> {
  /** Also the event whose content is its `RepairContent`. */
  readonly repairId: number;
  readonly status: 'running' | EventData<'RepairEnded'>['status'];
  readonly actor: string;
  readonly startedAt: number;
  readonly endedAt?: number;
  readonly invalidated: readonly number[];
  /** The events that published the summary revisions that it invalidated. */
  readonly replaced: readonly number[];
  /** The summaries that are planned and not yet rebuilt, inputs first. */
  readonly pending: readonly number[];
  readonly rebuilt: readonly SummaryInput[];
  /** The most attempts that any one summary took. */
  readonly attempts: number;
  /** By summary id. */
  readonly failedAttempts: Readonly<Record<number, number>>;
  readonly lastFailure?: Failure;
  readonly missingTurns: Runs;
  readonly caseRetired?: true;
  /** For a failed repair: the one that took its place. */
  readonly followedBy?: number;
}

/** The event whose content shows a turn's messages from the index `start` up to `end`, as one UI message. */
export interface UiCopy {
  readonly revision: number;
  readonly start: number;
  readonly end: number;
}

/** The sums over a sweep's findings. `incomplete` and `failed` count conversations. */
export type SweepCounts = Readonly<
  Record<'conversations' | 'summaries' | 'dependents' | 'affectedPrompts' | 'incomplete' | 'failed', number>
>;

export interface Sweep extends EventData<'SweepStarted'> {
  readonly status: 'running' | EventData<'SweepEnded'>['status'];
  readonly actor: string;
  readonly endedAt?: number;
  /** The events whose content is its reason and its text. */
  readonly reasonRevision: number;
  readonly textRevision?: number;
  readonly isCancelled?: true;
  readonly candidates?: number;
  /** It goes through conversations in the order of their streams' ids, and has come as far as this one. */
  readonly through: number;
  readonly examined: number;
  readonly counts: SweepCounts;
}
