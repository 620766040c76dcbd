import type { Settings } from '#contracts';
import { mayRebuild } from '../repair/end-repair.js';
import { runningRepairs } from '../repair/repairs.js';
import { gapsIn } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import { awaitsRebuild, isValid, type Summary } from '../state/summary-tree.js';
import { hasOpenCall } from '../state/transcript.js';
import type { SummaryTarget } from '../summaries/sources.js';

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
  const through = settings.autoSummarize && !waits ? head.latestTurn : head.compactThrough;
  if (through > 0) {
    yield* dueRollUps(state, settings, through);
    yield* dueLeaves(state, settings, through);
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
  let group: Summary[] = [];
  for (const root of state.summaries.roots()) {
    if (root.lastTurn > through) continue;
    const previous = group.at(-1);
    const continuesGroup =
      previous?.level === root.level &&
      previous.lastTurn < root.firstTurn &&
      !state.transcript.hasReadable(previous.lastTurn + 1, root.firstTurn - 1);
    group = continuesGroup ? [...group, root] : [root];
    if (group.length < settings.rollUpInputs) continue;
    if (group.every(isValid)) {
      const firstTurn = group[0]?.firstTurn ?? root.firstTurn;
      yield { firstTurn, lastTurn: root.lastTurn, inputIds: group.map((input) => input.summaryId) };
    }
    group = [];
  }
}

/** The latest turn can still grow, so no leaf covers it. */
function* dueLeaves(state: ConversationState, settings: Settings, through: number): Generator<SummaryTarget> {
  const { head, transcript, summaries } = state;
  const lastClosed = Math.min(through, head.latestTurn - 1);
  // A bulky latest turn pushes the turns before it out of a prompt, so they cannot wait for their leaf to fill.
  const latestIsBulky = (transcript.get(head.latestTurn)?.tokens ?? 0) >= settings.leafTokens;

  for (const [first, last] of gapsIn({ firstTurn: 1, lastTurn: lastClosed }, summaries.covered)) {
    let leaf: SummaryTarget | undefined;
    let turns = 0;
    let tokens = 0;
    for (const turn of transcript.readable(first, last)) {
      // Its result may yet come. Once the turn is older than the last `keepTurns`, the call counts as abandoned.
      if (hasOpenCall(turn) && turn.turn >= (transcript.nthNewest(settings.keepTurns)?.turn ?? 0)) return;
      leaf = { firstTurn: leaf?.firstTurn ?? turn.turn, lastTurn: turn.turn, inputIds: [] };
      turns += 1;
      tokens += turn.tokens;
      if (turns < settings.leafTurns && tokens < settings.leafTokens) continue;
      yield leaf;
      leaf = undefined;
      turns = tokens = 0;
    }
    const canGrow = last === lastClosed && !(latestIsBulky && last === head.latestTurn - 1);
    if (leaf && !canGrow) yield leaf;
  }
}
