import { invalidField } from '#contracts';
import { erase } from '../erasure/erase.js';
import type { EventData, Finding, Proposed, Recorded } from '../events.js';
import type { Sweep, SweepCounts } from '../state/records.js';
import type { ConversationState } from '../state/state.js';

// A sweep has a stream of its own. These are its decisions and its fold. `swept.ts` has what it does to a conversation.

type SweepEvent = Recorded<Extract<Recorded['type'], `Sweep${string}`>>;

const noCounts: SweepCounts = {
  conversations: 0,
  summaries: 0,
  dependents: 0,
  affectedPrompts: 0,
  incomplete: 0,
  failed: 0,
};

export interface SweepCommand extends EventData<'SweepStarted'> {
  readonly reason: string;
  readonly text?: string;
  /** The reason with `text` masked, which is what outlives the sweep. */
  readonly maskedReason: string;
}

export function startSweep(command: SweepCommand): Proposed[] {
  const { reason, text, maskedReason, ...data } = command;
  const { summarizerVersion, since, until, action, includeReplaced } = data;
  if ([summarizerVersion, text, since, until].every((filter) => filter === undefined))
    throw invalidField('summarizerVersion', 'a sweep needs this, or `text`, `since` or `until`.');
  if (since !== undefined && until !== undefined && until < since)
    throw invalidField('until', 'must not be before `since`.');
  if (includeReplaced && action !== 'report')
    throw invalidField('includeReplaced', 'is for a report, since a replaced revision needs no change.');
  const started: Proposed = { type: 'SweepStarted', data, content: JSON.stringify({ reason: maskedReason }) };
  if (text === undefined) return [started];
  return [started, { type: 'SweepTextGiven', data: {}, content: JSON.stringify({ text, reason }) }];
}

/** Whether the command could have started this sweep. Its words may be erased, so they are not compared. */
export function isSameSweep(sweep: Sweep, command: SweepCommand): boolean {
  const fields = ['action', 'summarizerVersion', 'since', 'until', 'includeReplaced'] as const;
  const isByText = sweep.textRevision !== undefined;
  return (
    fields.every((field) => sweep[field] === command[field]) && isByText === (command.text !== undefined)
  );
}

export function sweepOf({ head }: ConversationState): Sweep {
  if (!head.sweep) throw new RangeError('This stream is not that of a sweep.');
  return head.sweep;
}

export function sizeSweep(state: ConversationState, candidates: number): Proposed[] {
  return sweepOf(state).candidates === undefined ? [{ type: 'SweepSized', data: { candidates } }] : [];
}

/** Records the conversations that follow the stream `after`, unless another worker has done so. */
export function advanceSweep(
  state: ConversationState,
  after: number,
  step: EventData<'SweepAdvanced'>,
): Proposed[] {
  const { status, through } = sweepOf(state);
  return status === 'running' && through === after ? [{ type: 'SweepAdvanced', data: step }] : [];
}

/** Asks the worker to stop. It records what it has already changed, and then ends the sweep. */
export function cancelSweep(state: ConversationState): Proposed[] {
  const { status, isCancelled } = sweepOf(state);
  return status === 'running' && !isCancelled ? [{ type: 'SweepCancelled', data: {} }] : [];
}

/** The text is erased with the end. It may quote a user, and no redaction in a conversation would reach it here. */
export function endSweep(state: ConversationState): Proposed[] {
  const sweep = sweepOf(state);
  if (sweep.status !== 'running') return [];
  const revisions = sweep.textRevision === undefined ? [] : [sweep.textRevision];
  return [
    { type: 'SweepEnded', data: { status: outcomeOf(sweep) } },
    ...erase(state, { cause: 'retention', summaries: [], revisions }),
  ];
}

function outcomeOf({ isCancelled, counts }: Sweep): EventData<'SweepEnded'>['status'] {
  if (isCancelled) return 'cancelled';
  if (counts.failed > 0) return 'failed';
  return counts.incomplete > 0 ? 'incomplete' : 'succeeded';
}

export function onSweepEvent(state: ConversationState, event: SweepEvent): void {
  state.head.sweep = evolveSweep(() => sweepOf(state), event);
}

function evolveSweep(before: () => Sweep, { type, data, revision, recordedAt, actor }: SweepEvent): Sweep {
  switch (type) {
    case 'SweepStarted': {
      const noProgress = { through: 0, examined: 0, counts: noCounts };
      return { ...data, ...noProgress, status: 'running', reasonRevision: revision, actor };
    }
    case 'SweepTextGiven':
      return { ...before(), textRevision: revision };
    case 'SweepSized':
      return { ...before(), ...data };
    case 'SweepAdvanced': {
      const sweep = before();
      const counts = data.findings.reduce(withFinding, sweep.counts);
      return { ...sweep, through: data.through, examined: sweep.examined + data.examined, counts };
    }
    case 'SweepCancelled':
      return { ...before(), isCancelled: true };
    case 'SweepEnded':
      return { ...before(), ...data, endedAt: recordedAt };
  }
}

function withFinding(counts: SweepCounts, finding: Finding): SweepCounts {
  return {
    conversations: counts.conversations + Number(finding.published.length > 0),
    summaries: counts.summaries + finding.summaries.length,
    dependents: counts.dependents + finding.dependents.length,
    affectedPrompts: counts.affectedPrompts + finding.affectedPrompts,
    incomplete: counts.incomplete + Number(finding.problem === 'incomplete'),
    failed: counts.failed + Number(finding.problem === 'failed' || finding.problem === 'damaged'),
  };
}
