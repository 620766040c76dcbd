import type { EventData, Proposed, SummaryInput } from '../events.js';
import { failedRepairsOf } from '../repair/earlier-repairs.js';
import { heldInputsOf } from '../repair/start-repair.js';
import { overlaps, type Runs } from '../runs.js';
import { isPrefixFrozen } from '../state/exchanges.js';
import type { Repair } from '../state/records.js';
import type { ConversationState } from '../state/state.js';
import { isValid, type Summary, type SummaryVersion, versionsOf } from '../state/summary-tree.js';
import { invalidatedByCommand } from '../summaries/invalidate.js';
import { writtenDuring } from '../summaries/version-uses.js';

// What a sweep finds in one conversation, and what it does there. Each decision can be repeated after a crash.

export interface SweepFilter extends Omit<EventData<'SweepStarted'>, 'action'> {
  /** For a sweep by text: the events that published a revision which holds it. */
  readonly holding?: ReadonlySet<number>;
}

export interface Swept {
  /** The summaries that match, each at its newest matching revision. */
  readonly summaries: SummaryInput[];
  /** The others that were built on a matching revision, and so may repeat its fault. */
  readonly dependents: SummaryInput[];
  /** The events that published any faulty revision of those summaries and dependents. */
  readonly published: number[];
}

/** Whether a revision passes every filter but the text. */
export function mayMatch(version: SummaryVersion, filter: SweepFilter): boolean {
  const { summarizerVersion = version.summarizerVersion, since = 0, until = Infinity } = filter;
  const { firstAt, lastAt } = writtenDuring(version);
  return version.summarizerVersion === summarizerVersion && lastAt >= since && firstAt <= until;
}

export function repairOfSweep(state: ConversationState, sweepId: string): Repair | undefined {
  return [...state.repairs.ascending()].find((repair) => repair.sweepId === sweepId);
}

/** Once the sweep has begun its repair here, this still answers what it found before that. */
export function findSwept(state: ConversationState, filter: SweepFilter): Swept {
  const repair = repairOfSweep(state, filter.sweepId);
  const replaced = new Set(repair?.replaced);
  const repairedAt = repair?.repairId ?? Infinity;
  const isStanding = (summary: Summary, version: SummaryVersion): boolean =>
    repair ? replaced.has(version.revision) : version === summary.current && !isGone(summary);
  const matches = (version: SummaryVersion): boolean =>
    mayMatch(version, filter) && (filter.holding?.has(version.revision) ?? true);

  const swept: Swept = { summaries: [], dependents: [], published: [] };
  const faultyRevisions = new Map<number, number[]>();
  const isFaultyInput = ({ summaryId, summaryRevision }: SummaryInput): boolean =>
    faultyRevisions.get(summaryId)?.includes(summaryRevision) ?? false;
  for (const summary of state.summaries.all()) {
    const { summaryId } = summary;
    const faulty = versionsOf(summary).filter(
      (version) => version.revision < repairedAt && (matches(version) || version.inputs.some(isFaultyInput)),
    );
    faultyRevisions.set(
      summaryId,
      faulty.map(({ summaryRevision }) => summaryRevision),
    );
    const wanted = faulty.filter((version) => filter.includeReplaced || isStanding(summary, version));
    const found = wanted.findLast(matches) ?? wanted.at(-1);
    if (!found) continue;
    const list = matches(found) ? swept.summaries : swept.dependents;
    list.push({ summaryId, summaryRevision: found.summaryRevision });
    swept.published.push(...faulty.map(({ revision }) => revision));
  }
  return swept;
}

/** A rewind or an erasure took all its sources, so it is out of prompts for good. */
function isGone({ sourceless, held }: Summary): boolean {
  return sourceless === true && !held;
}

function foundIn(state: ConversationState, filter: SweepFilter): Summary[] {
  const { summaries, dependents } = findSwept(state, filter);
  return state.summaries.getAll([...summaries, ...dependents].map(({ summaryId }) => summaryId));
}

export function hasChanged(state: ConversationState, sweepId: string): boolean {
  return state.head.lastSweep?.sweepId === sweepId || repairOfSweep(state, sweepId) !== undefined;
}

export function hasWorkIn(state: ConversationState, filter: SweepFilter): boolean {
  return findSwept(state, filter).published.length > 0 || isFrozenOnMatch(state, filter);
}

/** The prompts of an open tool loop keep the revisions that it began with, even after an upgrade has replaced them. */
function isFrozenOnMatch(state: ConversationState, filter: SweepFilter): boolean {
  const { head, summaries, transcript } = state;
  const messages = transcript.get(head.latestTurn)?.messages ?? [];
  if (!isPrefixFrozen(head, messages)) return false;
  const began = messages[0]!.revision;
  const { published } = findSwept(state, { ...filter, includeReplaced: true });
  return summaries.all().some((summary) => {
    const frozen = versionsOf(summary).findLast(({ revision }) => revision < began);
    return (
      frozen && frozen !== summary.current && !frozen.invalidation && published.includes(frozen.revision)
    );
  });
}

/** An invalidation ends the freeze of a tool loop's prompts, so it is recorded for that alone too, naming no summary. */
export function invalidateSwept(state: ConversationState, filter: SweepFilter, reason: string): Proposed[] {
  const summaryIds = idsOf(foundIn(state, filter).filter(isValid));
  if (summaryIds.length === 0 && !isFrozenOnMatch(state, filter)) return [];
  return [invalidatedByCommand(summaryIds, reason, filter.sweepId)];
}

export interface Rebuild {
  readonly reason: string;
  /** The sweep's text, and the turns that said it. */
  readonly phrase?: { readonly text: string; readonly saidIn: Runs };
  /** The failed repairs that require nothing more than this one. It takes their place. */
  readonly repeats?: readonly Repair[];
}

/**
 * Repairs what the sweep finds. A summary may not bring back the sweep's text, unless its own turns said it:
 * forbidding those words would lose what a user really said.
 */
export function rebuildSwept(state: ConversationState, filter: SweepFilter, rebuild: Rebuild): Proposed[] {
  const { sweepId } = filter;
  const { reason, phrase, repeats = [] } = rebuild;
  if (repairOfSweep(state, sweepId)) return [];
  const found = foundIn(state, filter);
  const [first] = found;
  if (!first) return invalidateSwept(state, filter, reason);

  const forbidding = phrase ? found.filter((summary) => !overlaps(phrase.saidIn, summary)) : [];
  const [named = first, ...alsoNamed] = forbidding;
  const mustNotInclude = phrase && forbidding.length > 0 ? [phrase.text] : [];
  const origins = [...new Set(idsOf([...found, ...heldInputsOf(state, idsOf(found))]))];
  const plan = idsOf(state.summaries.withDependents(origins));
  const follows = repeats
    .filter(({ pending }) => pending.every((summaryId) => plan.includes(summaryId)))
    .map(({ repairId }) => repairId);
  const data: EventData<'RepairStarted'> = {
    summaryId: named.summaryId,
    alsoNamed: alsoNamed.length > 0 ? idsOf(alsoNamed) : undefined,
    origins,
    plan,
    follows: follows.length > 0 ? follows : undefined,
    quotes: [],
    forbiddenCount: mustNotInclude.length,
    sweepId,
  };
  return [
    { type: 'RepairStarted', data, content: JSON.stringify({ reason, mustInclude: [], mustNotInclude }) },
  ];
}

/** The failed repairs of what the sweep finds. A rebuild must not drop what they require. */
export function failedRepairsIn(state: ConversationState, filter: SweepFilter): Repair[] {
  const failed = foundIn(state, filter).flatMap((summary) => failedRepairsOf(state, summary));
  return [...new Map(failed.map((repair) => [repair.repairId, repair])).values()];
}

function idsOf(summaries: readonly Summary[]): number[] {
  return summaries.map(({ summaryId }) => summaryId);
}
