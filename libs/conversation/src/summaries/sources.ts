import { createHash } from 'node:crypto';
import type { SummaryInput } from '../events.js';
import { mergeRuns, type Runs, toRuns, type TurnRange } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import type { Summary } from '../state/summary-tree.js';
import type { Turn } from '../state/transcript.js';

/** A summary that exists or is about to. */
export interface SummaryTarget extends TurnRange {
  readonly summaryId?: number;
  readonly inputIds: readonly number[];
}

/** What a summary of the target would be made from, if it were made now. */
export interface Sources {
  readonly turns: readonly Turn[];
  readonly inputs: readonly Summary[];
  readonly sourceHistoryRevision: number;
  readonly sourceHash: string;
  /** Turns that are erased or expired. A retracted turn is no source, so it is not missing. */
  readonly missingTurns: Runs;
}

export function sourcesOf(state: ConversationState, target: SummaryTarget): Sources {
  const { summaries, erasures } = state;
  const turns = ownTurnsOf(state, target);
  const inputs = summaries.inputsOf(target).filter((input) => !input.sourceless);

  // Events never change, so their revisions identify the text. A hash of the text itself would outlive an
  // erasure and confirm a guess at it.
  const identity = [
    state.head.tag,
    turns.map((turn) => [
      turn.turn,
      turn.messages.map((message) => erasures.holderOf(message.revision) ?? 0),
    ]),
    inputs.map((input) => input.current.sourceHash),
  ];
  return {
    turns: turns.filter((turn) => turn.tokens > 0),
    inputs,
    sourceHistoryRevision: state.head.historyRevision,
    sourceHash: createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 32),
    missingTurns: missingTurnsOf(state, target),
  };
}

export function missingTurnsOf(state: ConversationState, target: SummaryTarget): Runs {
  const inputs = state.summaries.inputsOf(target);
  const lost = state.summaries.withInputs(
    inputs.filter((input) => input.sourceless).map((input) => input.summaryId),
  );
  const erased = [target, ...lost]
    .flatMap((summary) => ownTurnsOf(state, summary))
    .filter((turn) => turn.messages.some((message) => message.erased));
  return mergeRuns([
    ...toRuns(erased.map(({ turn }) => turn)),
    ...inputs.flatMap((input) => (input.sourceless ? [] : input.current.missingTurns)),
  ]);
}

export function inputRevisions(inputs: readonly Summary[]): SummaryInput[] {
  return inputs.map(({ summaryId, current }) => ({ summaryId, summaryRevision: current.summaryRevision }));
}

export function ownTurnsOf({ summaries, transcript }: ConversationState, target: SummaryTarget): Turn[] {
  return summaries.ownTurns(target).flatMap(([first, last]) => [...transcript.standing(first, last)]);
}
