import { invalidField, TurnlogError } from '#contracts';
import { countTokens } from '#messages';
import type { Proposed, SummaryProvenance } from '../events.js';
import { findById } from '../ids.js';
import type { TurnRange } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import { isValid, type Summary, type SummaryTarget } from '../state/summary-tree.js';
import { inputRevisions, type Sources, sourcesOf } from './sources.js';
import type { SummaryContent } from './summary-content.js';

/** The content of a summary, with who wrote it. */
export interface Authored extends Pick<SummaryProvenance, 'author' | 'summarizerVersion'> {
  readonly content: SummaryContent;
}

export function summaryPublished(target: SummaryTarget, sources: Sources, authored: Authored): Proposed {
  const { summaryId, firstTurn, lastTurn, span } = target;
  const { sourceHistoryRevision, sourceHash, missingTurns, lateResults } = sources;
  const { content, author, summarizerVersion } = authored;
  return {
    type: 'SummaryPublished',
    data: {
      summaryId,
      firstTurn,
      lastTurn,
      span,
      sourceHistoryRevision,
      sourceHash,
      inputs: inputRevisions(sources.inputs),
      summarizerVersion,
      author,
      tokens: countTokens(content.text),
      missingTurns,
      lateResults,
      hasMemories: content.memories?.length ? true : undefined,
    },
    content: JSON.stringify(content),
  };
}

export function findSummary(state: ConversationState, id: string, path?: string): Summary {
  return findById(state, { kind: 'summary', id, path }, (summaryId) => state.summaries.get(summaryId));
}

export interface ClaimedSources extends TurnRange {
  readonly sourceHistoryRevision: number;
  readonly inputs?: readonly { readonly summaryId: string; readonly summaryRevision: number }[];
}

/** The condition on a client's own summary: the turns and inputs that it read must be unchanged. */
export function confirmSources(
  state: ConversationState,
  claim: ClaimedSources,
): { target: SummaryTarget; sources: Sources } {
  const { firstTurn, lastTurn, sourceHistoryRevision } = claim;
  if (lastTurn < firstTurn) throw invalidField('lastTurn', 'must not be before firstTurn.');
  if (lastTurn > state.head.issuedTurn) {
    throw invalidField('lastTurn', `the conversation ends at turn ${state.head.latestTurn}.`);
  }
  if (sourceHistoryRevision > state.head.historyRevision) {
    throw invalidField('sourceHistoryRevision', `the history is only at ${state.head.historyRevision}.`);
  }

  const target = { firstTurn, lastTurn, inputIds: confirmInputs(state, claim) };
  for (const [first, last] of state.summaries.ownTurns(target)) {
    for (const turn of state.transcript.numbered(first, last)) {
      if (turn.historyRevision <= sourceHistoryRevision) continue;
      const detail = `Turn ${turn.turn} changed at history revision ${turn.historyRevision}. Read it again and summarize anew.`;
      throw new TurnlogError('source_changed', detail, { path: 'sourceHistoryRevision' });
    }
  }

  const sources = { ...sourcesOf(state, target), sourceHistoryRevision };
  if (sources.turns.length + sources.inputs.length === 0) {
    throw invalidField('firstTurn', `turns ${firstTurn} to ${lastTurn} are all retracted or erased.`);
  }
  return { target, sources };
}

function confirmInputs(state: ConversationState, { inputs = [] }: ClaimedSources): number[] {
  const inputIds = inputs.map(({ summaryId, summaryRevision }, index) => {
    const path = `inputs[${index}]`;
    const input = findSummary(state, summaryId, `${path}.summaryId`);
    if (isValid(input) && input.current.summaryRevision === summaryRevision) return input.summaryId;
    const status = isValid(input) ? `at revision ${input.current.summaryRevision}` : 'invalid';
    throw new TurnlogError('source_changed', `${path} is now ${status}. Build on valid, current summaries.`, {
      path,
    });
  });
  return [...new Set(inputIds)];
}
