import { TurnlogError } from '#contracts';
import type { Proposed, QuoteSource } from '../events.js';
import { publicId } from '../ids.js';
import type { ConversationState } from '../state/state.js';
import { awaitsRebuild, type Summary } from '../state/summary-tree.js';
import { readsQuote } from './cases.js';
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
}

/** Of two racing repairs, the second finds the first one running or the summary at a newer revision. */
export function expectRepairable(
  state: ConversationState,
  summary: Summary,
  expectedSummaryRevision?: number,
): void {
  const { summaryRevision } = summary.current;
  if (expectedSummaryRevision !== undefined && expectedSummaryRevision !== summaryRevision) {
    throw new TurnlogError(
      'revision_conflict',
      `The summary is at revision ${summaryRevision}, not ${expectedSummaryRevision}. Read it again, then retry.`,
      { path: 'expectedSummaryRevision' },
    );
  }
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
  const { summary, content, quotes, cascade } = command;
  const origins = [summary.summaryId, ...originsBelow(state, command)];
  const plan = cascade ? state.summaries.withDependents(origins) : [summary];
  return {
    type: 'RepairStarted',
    data: {
      summaryId: summary.summaryId,
      origins: [...new Set(origins)],
      plan: plan.map((planned) => planned.summaryId),
      quotes: [...quotes],
      forbiddenCount: content.mustNotInclude.length,
    },
    content: JSON.stringify(content),
  };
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
