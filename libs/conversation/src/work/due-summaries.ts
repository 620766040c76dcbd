import type { Settings } from '#contracts';
import { mayRebuild } from '../repair/end-repair.js';
import { runningRepairs } from '../repair/repairs.js';
import { gapsIn } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import { awaitsRebuild, isValid, type Summary, type SummaryTarget } from '../state/summary-tree.js';
import { hasOpenCall, type Turn } from '../state/transcript.js';
import { dueSpans } from './due-spans.js';
import { rollUpGroups } from './roll-up-groups.js';

/** How far new summaries are wanted: up to a turn, and within that turn up to an event. */
interface Extent {
  readonly turn: number;
  readonly revision: number;
}

/** The summaries that could be made now, most urgent first. Making one can bring on others. */
export function* dueSummaries(state: ConversationState, settings: Settings): Generator<SummaryTarget> {
  const { head, summaries } = state;
  const awaited = new Set(runningRepairs(state).flatMap((repair) => repair.pending));
  const isReady = (summary: Summary): boolean =>
    mayRebuild(state, summary) && !summaries.inputsOf(summary).some(awaitsRebuild);

  const invalid = summaries.rebuildable();
  for (const summary of invalid) if (awaited.has(summary.summaryId) && isReady(summary)) yield summary;
  for (const summary of invalid) if (!awaited.has(summary.summaryId) && isReady(summary)) yield summary;

  // Summaries that are meant to outlive their sources cannot wait for a first use.
  const waits = head.awaitsUse && !settings.retention?.keepSummaries;
  const through: Extent =
    settings.autoSummarize && !waits
      ? { turn: head.latestTurn, revision: head.revision }
      : { turn: head.compactThrough, revision: head.compactRevision };
  if (through.turn > 0) {
    yield* dueRollUps(state, settings, through.turn);
    yield* dueLeaves(state, settings, through);
    const latest =
      head.latestTurn > 0 && head.latestTurn <= through.turn && state.transcript.get(head.latestTurn);
    if (latest) yield* dueSpans(state, settings, latest, through.revision);
  }

  const upgrades = new Set(head.upgrades);
  for (const summaryId of head.upgrades) {
    const summary = summaries.get(summaryId);
    if (summary && isValid(summary) && !summary.inputIds.some((inputId) => upgrades.has(inputId)))
      yield summary;
  }
}

/** Each group of adjacent summaries of one level, with nothing built on them yet, makes one of the next level. */
function* dueRollUps(
  state: ConversationState,
  settings: Settings,
  through: number,
): Generator<SummaryTarget> {
  const roots = state.summaries.roots().filter((root) => root.lastTurn <= through);
  const areAdjacent = (previous: Summary, next: Summary): boolean =>
    previous.lastTurn < next.firstTurn &&
    !state.transcript.hasReadable(previous.lastTurn + 1, next.firstTurn - 1);
  for (const { first, last, inputIds } of rollUpGroups(roots, settings.rollUpInputs, areAdjacent))
    yield { firstTurn: first.firstTurn, lastTurn: last.lastTurn, inputIds };
}

/** Each leaf comes after the span summaries of its turns. The latest turn can still grow, so no leaf covers it. */
function* dueLeaves(state: ConversationState, settings: Settings, through: Extent): Generator<SummaryTarget> {
  const { head, transcript, summaries } = state;
  const lastClosed = Math.min(through.turn, head.latestTurn - 1);
  // A bulky latest turn pushes the turns before it out of a prompt, so they cannot wait for their leaf to fill.
  const latestIsBulky = (transcript.get(head.latestTurn)?.tokens ?? 0) >= settings.leafTokens;
  // A call's result may yet come. Once its turn is older than the last `keepTurns`, the call counts as abandoned.
  const awaitsResult = (turn: Turn): boolean =>
    hasOpenCall(turn) && turn.turn >= (transcript.nthNewest(settings.keepTurns)?.turn ?? 0);
  let leavesWait = false;

  for (const [first, last] of gapsIn({ firstTurn: 1, lastTurn: lastClosed }, summaries.covered)) {
    let turns: number[] = [];
    let tokens = 0;
    for (const turn of transcript.readable(first, last)) {
      yield* dueSpans(state, settings, turn, through.revision);
      leavesWait ||= awaitsResult(turn);
      if (leavesWait) continue;
      turns.push(turn.turn);
      tokens += turn.tokens;
      if (turns.length < settings.leafTurns && tokens < settings.leafTokens) continue;
      yield leafOver(state, turns);
      turns = [];
      tokens = 0;
    }
    const canGrow = last === lastClosed && !(latestIsBulky && last === head.latestTurn - 1);
    if (turns.length > 0 && !canGrow && !leavesWait) yield leafOver(state, turns);
  }
}

/** It waits for no span summary: where one is missing or invalid, it reads the messages. */
function leafOver({ summaries }: ConversationState, turns: readonly number[]): SummaryTarget {
  const spans = turns.flatMap((turn) => summaries.spansIn(turn)).filter(isValid);
  return { firstTurn: turns[0]!, lastTurn: turns.at(-1)!, inputIds: spans.map((span) => span.summaryId) };
}
