import type { MessageEntry, Pin, Transcript, Turn } from '#conversation';
import { counterFor, measureItem, overheadOf, type Target } from '#messages';
import type { KnownSizes } from '../caches/known-sizes.js';
import type { PromptCaches } from '../caches/prompt-caches.js';
import type { PromptInputs, PromptOptions, PromptSource, Recalled } from '../request.js';
import { documentNote } from '../render/v1/wording.js';
import { note } from '../render/v1/render.js';
import { sum } from '../sum.js';
import { Covers } from './cover.js';
import { shares, trimLayouts, verbatimLayout, windowLayouts } from './layouts.js';
import type { Layout, SpaceEstimate } from './layouts.js';
import { longTurn, RecentTurns, type LongTurn } from './recent-turns.js';
import { SummaryLayouts } from './summary-layouts.js';
import { viewAtLoopStart, currentView, type ToolLoop } from './tool-loop.js';

/** Conversion can make turns smaller than they are stored, so more is fetched than seems to fit. */
const overfetch = 1.25;
const pinLabelTokens = 8;
/** For a recalled turn's number and date, and the heading before the first. */
const recallLabelTokens = 32;

/** All that assembly needs of a conversation. Later events do not change it: it refers only to immutable rows. */
export interface PromptPlan {
  /** The events whose content assembly needs. */
  readonly revisions: number[];
  readonly tag: string;
  readonly latestTurn: number;
  /** Of the latest change to earlier history. While it is the same, so is the text at every revision. */
  readonly amendedRevision: number;
  readonly options: PromptOptions;
  readonly inputs: PromptInputs;
  readonly target: Target;
  readonly caches: PromptCaches;
  /** The stored instructions. Empty if the request replaces them. */
  readonly instructions: readonly MessageEntry[];
  readonly pins: readonly Pin[];
  readonly documentTokens: readonly number[];
  readonly roomTokens: number;
  readonly latest?: LongTurn;
  readonly previous?: LongTurn;
  readonly recent: readonly Turn[];
  /** The best first. The last holds the least. */
  readonly layouts: readonly Layout[];
  /** The best first. */
  readonly recalled: readonly Turn[];
  readonly isRecallDegraded: boolean;
  readonly loop?: ToolLoop;
}

/** The best hits that could fit, and spares for those that turn out to be in the prompt anyway. */
function recallCandidates(
  transcript: Transcript,
  latest: Turn,
  hits: readonly number[],
  room: number,
): Turn[] {
  const turns: Turn[] = [];
  let left = room * overfetch;
  for (const hit of new Set(hits)) {
    const turn = hit >= 1 && hit < latest.turn ? transcript.get(hit) : undefined;
    if (!turn || turn.tokens === 0 || turn.tokens > room) continue;
    turns.push(turn);
    // A large hit may not fit after all, so it uses up only part of the room.
    left -= Math.min(turn.tokens, room / 8);
    if (left <= 0) break;
  }
  return turns;
}

function layoutsOf(
  source: PromptSource,
  options: PromptOptions,
  { recent, space, asOfRevision }: { recent: RecentTurns; space: SpaceEstimate; asOfRevision: number },
): Layout[] {
  if (options.strategy === 'window') return windowLayouts(recent);
  if (options.strategy === 'trim') return trimLayouts(recent, space);
  const covers = new Covers(source, {
    firstCut: recent.turnAt(0),
    lastCut: recent.latest.turn,
    asOfRevision,
  });
  const layouts = new SummaryLayouts(source.transcript, recent, covers, space);
  return options.strategy === 'summary' ? layouts.summary(options.keepTurns) : layouts.hybrid();
}

/** Skips the leading layouts that cached sizes show to be too large, so that their text is not fetched. */
function withoutKnownOverflows(
  layouts: readonly Layout[],
  { turns }: RecentTurns,
  { known, amendedRevision, mostTokens }: { known: KnownSizes; amendedRevision: number; mostTokens: number },
): Layout[] {
  const tokensOfLast = [0];
  for (const turn of turns.toReversed())
    tokensOfLast.push(tokensOfLast.at(-1)! + (known.earlierTurns.get(turn) ?? 0));
  const mayFit = (layout: Layout): boolean =>
    layout.resultTokens !== undefined ||
    tokensOfLast[turns.length - layout.cut]! + (known.block(layout, amendedRevision)?.tokens ?? 0) <=
      mostTokens;
  // If none may fit, the index is -1, which keeps the last.
  return layouts.slice(layouts.findIndex(mayFit));
}

function revisionsOf(plan: Omit<PromptPlan, 'revisions'>): number[] {
  const revisions = new Set(plan.pins.map(({ pinId }) => pinId));
  const add = (entries: readonly { revision: number; erased?: true }[] = []): void => {
    for (const { revision, erased } of entries) if (!erased) revisions.add(revision);
  };
  for (const entries of [plan.instructions, plan.latest?.entries, plan.previous?.entries]) add(entries);
  for (const turn of [...plan.recent, ...plan.recalled]) add(turn.messages);
  for (const { summaries, uncovered } of plan.layouts) {
    add(summaries);
    for (const turn of uncovered) add(turn.messages);
  }
  return [...revisions];
}

/** Chooses what a prompt could hold, from token counts alone. Its cost follows the budget, not the history. */
export function planPrompt(
  source: PromptSource,
  options: PromptOptions,
  inputs: PromptInputs,
  recall: Recalled | undefined,
  caches: PromptCaches,
): PromptPlan {
  const { head, transcript } = source;
  const { budget, strategy, keepTurns } = options;
  const target = { format: options.format, counter: counterFor(options), cache: caches.texts };
  const { margin, bindsThinking } = target.counter;
  const [latestTurn] = transcript.readableBackFrom(head.latestTurn);
  const latest = latestTurn && longTurn(latestTurn, (overfetch * budget) / margin);
  const { pins, asOfRevision, loop } =
    latest && bindsThinking ? viewAtLoopStart(source, latest) : currentView(source);

  const given = inputs.instructions;
  const instructions = given === undefined ? transcript.instructions : [];
  const givenTokens =
    overheadOf(target, inputs.tools) +
    (given === undefined ? 0 : measureItem({ kind: 'instructions', content: given }, target));
  const fixedTokens =
    givenTokens +
    margin * (sum(instructions, ({ tokens }) => tokens) + sum(pins, ({ tokens }) => tokens + pinLabelTokens));
  const roomTokens = Math.max(0, Math.floor(budget - fixedTokens));
  const documentTokens = (inputs.documents ?? []).map((own) => measureItem(note(documentNote(own)), target));
  const recalls = strategy === 'hybrid' ? recall : undefined;
  const common = {
    tag: head.tag,
    latestTurn: head.latestTurn,
    amendedRevision: head.amendedRevision,
    options,
    inputs,
    target,
    caches,
    instructions,
    pins,
    documentTokens,
    roomTokens,
    isRecallDegraded: recalls?.degraded === true,
    loop,
  };
  if (!latest) {
    const plan = { ...common, recent: [], layouts: [verbatimLayout(0)], recalled: [] };
    return { ...plan, revisions: revisionsOf(plan) };
  }

  const storedRoom = roomTokens / margin;
  const recalled = recallCandidates(transcript, latest.turn, recalls?.turns ?? [], storedRoom);
  const space = {
    roomTokens,
    margin,
    latestTokens: margin * (bindsThinking ? latest.entries[0]!.tokens : latest.turn.tokens),
    documentTokens: sum(documentTokens, (tokens) => tokens),
    recallTokens: Math.min(
      shares.recall * roomTokens,
      margin * sum(recalled, ({ tokens }) => tokens + recallLabelTokens),
    ),
  };
  const recent = new RecentTurns(transcript, latest.turn, {
    tokens: overfetch * storedRoom,
    turns: strategy === 'window' ? keepTurns - 1 : Infinity,
  });
  const likely = layoutsOf(source, options, { recent, space, asOfRevision }).filter(
    ({ cut, recentTokens }) => recent.tokensFrom(cut) * margin <= overfetch * recentTokens,
  );
  const offered = withoutKnownOverflows(likely, recent, {
    known: caches.sizesFor(target.counter),
    amendedRevision: head.amendedRevision,
    mostTokens: budget - givenTokens - space.documentTokens,
  });
  const firstCut = offered[0]!.cut;
  const previous = offered.some((layout) => layout.shortensPrevious) ? recent.previous : undefined;
  const plan = {
    ...common,
    latest,
    previous: previous && longTurn(previous, shares.previous * storedRoom),
    recent: recent.turns.slice(firstCut),
    layouts: offered.map((layout) => ({ ...layout, cut: layout.cut - firstCut })),
    recalled,
  };
  return { ...plan, revisions: revisionsOf(plan) };
}
