import type { MessageEntry, Pin, Turn } from '#conversation';
import { counterFor, measureItem, overheadOf, type Target } from '#messages';
import type { KnownLayouts } from '../caches/known-layouts.js';
import type { PromptCaches } from '../caches/prompt-caches.js';
import type { MemoryOffer } from '../borrowed.js';
import type { PromptInputs, PromptOptions, PromptSource, Recalled, RecalledMessage } from '../request.js';
import { documentNote, note } from '../render/shared/items.js';
import { sum } from '../sum.js';
import { type Borrowing, planBorrowing } from './borrowing.js';
import { overfetch, shares, verbatimLayout } from './layouts.js';
import { type OfferedLayouts, offeredLayouts } from './offered-layouts.js';
import { recallCandidates } from './recall-candidates.js';
import { longTurn, RecentTurns, type LongTurn } from './recent-turns.js';
import { type SetupChanges, setupChangesOf } from './setup-changes.js';
import { StrategyLayouts } from './strategy-layouts.js';
import { viewAtLoopStart, currentView, type ToolLoop } from './tool-loop.js';

const pinLabelTokens = 8;

/** What was looked up for a request, beside the conversation's state. */
export interface Retrieved {
  readonly recalled?: Recalled;
  readonly memories?: MemoryOffer;
}

/** All that assembly needs of a conversation. Later events do not change it: it refers only to immutable rows. */
export interface PromptPlan extends OfferedLayouts {
  /** The events whose content assembly needs. A few may be listed twice. */
  readonly revisions: number[];
  readonly tag: string;
  readonly latestTurn: number;
  readonly latestSentAt: number;
  /** Of the latest change to earlier history. While it is the same, so is the text at every revision. */
  readonly amendedRevision: number;
  readonly options: PromptOptions;
  readonly inputs: PromptInputs;
  readonly target: Target;
  readonly caches: PromptCaches;
  /** Absent for a preview of the state, whose turns may never be logged. */
  readonly knownLayouts?: KnownLayouts;
  /** The stored instructions. Empty if the request replaces them. */
  readonly instructions: readonly MessageEntry[];
  readonly pins: readonly Pin[];
  readonly setupChanges: SetupChanges;
  readonly documentTokens: readonly number[];
  readonly roomTokens: number;
  readonly latest?: LongTurn;
  readonly recent: readonly Turn[];
  /** The best first. */
  readonly recalled: readonly RecalledMessage[];
  readonly recallTokens: number;
  readonly isRecallDegraded: boolean;
  readonly borrowed?: Borrowing;
  readonly loop?: ToolLoop;
}

type History = Pick<PromptPlan, 'latest' | 'recent' | 'layouts' | 'isComplete' | 'recalled'>;

function revisionsOf(plan: Omit<PromptPlan, 'revisions'>): number[] {
  const revisions = new Set(plan.pins.map(({ pinId }) => pinId));
  const add = (entries: readonly { revision: number; erased?: true }[] = []): void => {
    for (const { revision, erased } of entries) if (!erased) revisions.add(revision);
  };
  for (const entries of [plan.instructions, plan.setupChanges.entries, plan.latest?.entries, plan.recalled])
    add(entries);
  for (const { summaries, uncovered, shortened } of plan.layouts) {
    add(summaries);
    add(shortened?.workLog.summaries);
    for (const turn of uncovered) add(turn.messages);
  }
  for (const long of new Set(plan.layouts.map(({ shortened }) => shortened?.long))) add(long?.entries);
  // The recent turns can have thousands of messages, and a list takes them far faster than a set.
  const list = [...revisions];
  for (const { messages } of plan.recent)
    for (const { revision, erased } of messages) if (!erased) list.push(revision);
  return list;
}

/**
 * Chooses what a prompt could hold, from token counts alone. Its cost follows the budget, not the history.
 * `stopsEarly` allows a plan that is not complete.
 */
export function planPrompt(
  source: PromptSource,
  options: PromptOptions,
  inputs: PromptInputs,
  { recalled: recall, memories }: Retrieved,
  caches: PromptCaches,
  { stopsEarly = false, knownLayouts }: { stopsEarly?: boolean; knownLayouts?: KnownLayouts } = {},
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
  const recalls = strategy === 'hybrid' ? recall : undefined;
  const wholeRoom = Math.max(0, Math.floor(budget - fixedTokens));
  const borrowed =
    memories &&
    planBorrowing(memories, {
      roomTokens: wholeRoom,
      margin,
      recallTokens: recalls ? options.recallTokens : 0,
    });
  const roomTokens = wholeRoom - (borrowed?.blockTokens ?? 0);
  const documentTokens = (inputs.documents ?? []).map((own) => measureItem(note(documentNote(own)), target));
  const recallTokens = recalls ? Math.min(options.recallTokens, Math.floor(shares.recall * roomTokens)) : 0;
  const planOf = (history: History): PromptPlan => {
    const plan = {
      tag: head.tag,
      latestTurn: head.latestTurn,
      latestSentAt: latest?.entries[0]!.sentAt ?? head.updatedAt,
      amendedRevision: head.amendedRevision,
      options,
      inputs,
      target,
      caches,
      knownLayouts,
      instructions,
      pins,
      setupChanges: setupChangesOf(source, target),
      documentTokens,
      roomTokens,
      recallTokens,
      isRecallDegraded: recalls?.degraded === true,
      borrowed,
      loop,
      ...history,
    };
    return Object.assign(plan, { revisions: revisionsOf(plan) });
  };
  if (!latest) return planOf({ recent: [], layouts: [verbatimLayout(0)], isComplete: true, recalled: [] });

  const storedRoom = roomTokens / margin;
  const space = {
    roomTokens,
    margin,
    latestTokens: margin * (bindsThinking ? latest.entries[0]!.tokens : latest.turn.tokens),
    documentTokens: sum(documentTokens, (tokens) => tokens),
    recallTokens,
  };
  const recent = new RecentTurns(transcript, latest.turn, {
    tokens: overfetch * storedRoom,
    turns: strategy === 'window' ? keepTurns - 1 : Infinity,
  });
  const situation = { recent, latest, space, asOfRevision, knownCovers: caches.plannedCovers };
  const sizes = {
    known: caches.sizesFor(target.counter),
    knownLayouts,
    counterKey: target.counter.key,
    amendedRevision: head.amendedRevision,
    recent,
    space,
    mostTokens: budget - givenTokens - space.documentTokens,
  };
  const all = new StrategyLayouts(source, options, situation).all();
  const { layouts, isComplete } = offeredLayouts(all, sizes, stopsEarly);
  const firstCut = layouts[0]!.cut;
  return planOf({
    latest,
    recent: recent.turns.slice(firstCut),
    layouts: layouts.map((layout) => ({ ...layout, cut: layout.cut - firstCut })),
    isComplete,
    recalled: recallCandidates(transcript, recent, recalls?.messages ?? [], recallTokens / margin),
  });
}
