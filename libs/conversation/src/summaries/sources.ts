import { createHash } from 'node:crypto';
import type { SummaryInput } from '../events.js';
import { mergeRuns, type Runs, toRuns } from '../runs.js';
import { lateResultsOf } from '../state/exchanges.js';
import type { ConversationState } from '../state/state.js';
import type { Summary, SummaryTarget } from '../state/summary-tree.js';
import { narrowTurn, type Turn } from '../state/transcript.js';
import { ownTurnsOf } from './coverage.js';

/** What a summary of the target would be made from, if it were made now. */
export interface Sources {
  /** Each has only the messages that the summary reads itself. */
  readonly turns: readonly Turn[];
  readonly inputs: readonly Summary[];
  readonly sourceHistoryRevision: number;
  readonly sourceHash: string;
  /** Turns that are erased or expired. A retracted turn is no source, so it is not missing. */
  readonly missingTurns: Runs;
  /** The ids of the messages in `turns` that lie after the span. */
  readonly lateResults?: number[];
}

export function sourcesOf(state: ConversationState, target: SummaryTarget): Sources {
  const { summaries, erasures } = state;
  const { span, inputIds } = target;
  const spanned = span && inputIds.length === 0 && state.transcript.get(target.firstTurn);
  const late = spanned ? lateResultsOf(state.transcript, spanned, span) : [];
  const turns = ownTurnsOf(state, target).map((turn) =>
    late.length > 0 ? narrowTurn(turn, [...turn.messages, ...late]) : turn,
  );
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
    lateResults: late.length > 0 ? late.map(({ messageId }) => messageId) : undefined,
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
