import { TurnlogError } from '#contracts';
import type { Proposed, QuoteSource } from '../events.js';
import { publicId } from '../ids.js';
import type { Repair } from '../state/records.js';
import type { ConversationState } from '../state/state.js';
import { awaitsRebuild, type Summary } from '../state/summary-tree.js';
import { expectSummaryRevision } from '../summaries/invalidate.js';
import { readsQuote } from './cases.js';
import { unfinishedBy } from './earlier-repairs.js';
import { type RepairContent, repairsAwaiting } from './repairs.js';

export interface RepairCommand {
  readonly summary: Summary;
  readonly content: RepairContent;
  /** Where each quote of `mustInclude` was said. */
  readonly quotes: readonly QuoteSource[];
  /** The quotes that an input of the summary had already lost. */
  readonly lostBelow: readonly QuoteSource[];
  /** False for a rebuild, which leaves the dependents invalid. */
  readonly cascade: boolean;
  /** An operator's text replaces just this summary, and goes into the same append. */
  readonly hasText: boolean;
  /** The failed repairs whose place it takes. */
  readonly follows?: readonly number[];
  /** For a retry: the failed repair, which it takes up where that stopped. */
  readonly resumes?: Repair;
}

/** Of two racing repairs, the second finds the first one running or the summary at a newer revision. */
export function expectRepairable(
  state: ConversationState,
  summary: Summary,
  expectedSummaryRevision?: number,
): void {
  expectSummaryRevision(summary, expectedSummaryRevision);
  const [running] = repairsAwaiting(state, summary.summaryId);
  if (running) {
    const repairId = publicId(state, 'repair', running.repairId);
    throw new TurnlogError(
      'revision_conflict',
      `Repair ${repairId} is rebuilding this summary. Wait for it to end.`,
    );
  }
}

export function startRepair(state: ConversationState, command: RepairCommand): Proposed {
  const { summary, content, quotes, cascade, follows = [], resumes } = command;
  const origins = originsOf(state, command);
  const plan = cascade ? state.summaries.withDependents(origins) : [summary];
  return {
    type: 'RepairStarted',
    data: {
      summaryId: summary.summaryId,
      ...(resumes?.alsoNamed && { alsoNamed: resumes.alsoNamed }),
      origins: [...new Set(origins)],
      plan: plan.map((planned) => planned.summaryId),
      quotes: [...quotes],
      forbiddenCount: content.mustNotInclude.length,
      ...(follows.length > 0 && { follows: [...follows] }),
    },
    content: JSON.stringify(content),
  };
}

/** The summaries that the repair invalidates and must rebuild. Their dependents follow. */
function originsOf(state: ConversationState, command: RepairCommand): number[] {
  const { summary, resumes, cascade } = command;
  if (!resumes) return [summary.summaryId, ...originsBelow(state, command)];
  const unfinished = unfinishedBy(state, resumes);
  const ids = new Set(unfinished.map(({ summaryId }) => summaryId));
  const own = resumes.origins.filter((origin) => ids.has(origin));
  const lowest = unfinished.filter(({ inputIds }) => !inputIds.some((inputId) => ids.has(inputId)));
  const held = cascade ? heldInputsOf(state, own) : [];
  return [...own, ...[...lowest, ...held].map(({ summaryId }) => summaryId)];
}

/** A roll-up cannot be right while its inputs are wrong, so the repair begins where the fault did. */
function originsBelow(state: ConversationState, command: RepairCommand): number[] {
  const { summaries } = state;
  const { summary, lostBelow, cascade, hasText } = command;
  if (!cascade || hasText) {
    const broken = summaries.inputsOf(summary).find(awaitsRebuild);
    if (!broken) return [];
    const inputId = publicId(state, 'summary', broken.summaryId);
    throw new TurnlogError('source_changed', `Its input ${inputId} is invalid. Repair that one first.`);
  }

  const readers = (lostBelow.length > 0 ? summaries.withInputs(summary.inputIds) : []).filter(
    (input) =>
      !(input.span && input.sourceless) && lostBelow.some((quote) => readsQuote(state, input, quote)),
  );
  return [...readers, ...heldInputsOf(state, [summary.summaryId])].map((origin) => origin.summaryId);
}

/** The summaries, among these and below them, that must be rebuilt first and would wait for a command. */
export function heldInputsOf({ summaries }: ConversationState, summaryIds: readonly number[]): Summary[] {
  return summaries.withInputs(summaryIds, awaitsRebuild).filter((input) => input.held);
}
