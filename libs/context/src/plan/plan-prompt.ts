import type { MessageEntry, Pin, Transcript, Turn } from '#conversation';
import { measureItem, overheadOf, type Target } from '#messages';
import { targetOf } from '../request.js';
import type { PromptInputs, PromptOptions, PromptSource, Recalled } from '../request.js';
import { documentNote } from '../selection/notes.js';
import { note } from '../selection/render-selection.js';
import { sum } from '../sum.js';
import { Covers } from './cover.js';
import { shares, SummaryLayouts, trimLayouts, verbatimLayout, windowLayouts } from './layouts.js';
import type { Layout, Space } from './layouts.js';
import { longTurn, RecentTurns, type LongTurn } from './recent-turns.js';

/** Conversion can make turns smaller than they are stored, so more is fetched than seems to fit. */
const overfetch = 1.25;
const pinLabelTokens = 8;

/** What a model that binds its thinking to the prefix has already seen of the latest turn. */
export interface ToolLoop {
  readonly deferredPins: number;
  /** Whether the prefix may differ from that of the turn's first prompt, even if nothing has overflowed. */
  readonly isDisturbed: boolean;
}

/** All that assembly needs of a conversation. It shares only rows that never change with the state. */
export interface PromptPlan {
  /** The events whose content assembly needs. */
  readonly revisions: number[];
  readonly tag: string;
  readonly latestTurn: number;
  readonly options: PromptOptions;
  readonly inputs: PromptInputs;
  readonly target: Target;
  /** The stored ones, unless the request replaces them. */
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

/** The best hits that could fit, and some to take the place of those that turn out to be in the prompt anyway. */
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
    // A large one may not fit after all, and must not keep the rest out.
    left -= Math.min(turn.tokens, room / 8);
    if (left <= 0) break;
  }
  return turns;
}

/**
 * For a model that binds its thinking, every prompt of a turn sees the summaries as of the user's message, and
 * the pins as of the first reply. An amendment since then has changed the prefix anyway, and lifts that.
 */
function freeze(
  { head }: PromptSource,
  { entries, turn }: Pick<LongTurn, 'entries' | 'turn'>,
): { asOfRevision: number; pins: readonly Pin[]; loop?: ToolLoop } {
  const began = entries[0]!.revision;
  const replied = turn.messages.find(({ role, erased }) => role === 'assistant' && !erased)?.revision;
  const isAmended = head.amendedRevision > began;
  const pins = isAmended ? head.pins : head.pins.filter(({ pinId }) => pinId < (replied ?? Infinity));
  const loop = {
    deferredPins: head.pins.length - pins.length,
    // A pin made between the message and the first reply may have come too late for the first prompt.
    isDisturbed: isAmended || pins.some(({ pinId }) => pinId > began),
  };
  return { asOfRevision: isAmended ? Infinity : began, pins, loop: replied ? loop : undefined };
}

function layoutsOf(
  source: PromptSource,
  options: PromptOptions,
  { recent, space, asOfRevision }: { recent: RecentTurns; space: Space; asOfRevision: number },
): Layout[] {
  if (options.strategy === 'window') return windowLayouts(recent);
  const everything = recent.isAll ? [verbatimLayout(0)] : [];
  if (options.strategy === 'trim') return [...everything, ...trimLayouts(recent, space)];
  const covers = new Covers(source, recent.turnAt(0), asOfRevision);
  return [...everything, ...new SummaryLayouts(source.transcript, recent, covers, space).of(options)];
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
  recall?: Recalled,
): PromptPlan {
  const { head, transcript } = source;
  const { budget, strategy, keepTurns } = options;
  const target = targetOf(options);
  const { margin, bindsThinking } = target.counter;
  const [latestTurn] = transcript.readableBackFrom(head.latestTurn);
  const latest = latestTurn && longTurn(latestTurn, (overfetch * budget) / margin);
  const frozen = latest && bindsThinking ? freeze(source, latest) : undefined;
  const { pins, asOfRevision, loop } = frozen ?? { pins: head.pins, asOfRevision: Infinity };

  const given = inputs.instructions;
  const instructions = given === undefined ? transcript.instructions : [];
  const fixedTokens =
    overheadOf(target, inputs.tools).tokens +
    (given === undefined ? 0 : measureItem({ kind: 'instructions', content: given }, target)) +
    margin * (sum(instructions, ({ tokens }) => tokens) + sum(pins, ({ tokens }) => tokens + pinLabelTokens));
  const roomTokens = Math.max(0, Math.floor(budget - fixedTokens));
  const documentTokens = (inputs.documents ?? []).map((own) => measureItem(note(documentNote(own)), target));
  const recalls = strategy === 'hybrid' ? recall : undefined;
  const common = {
    tag: head.tag,
    latestTurn: head.latestTurn,
    options,
    inputs,
    target,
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
    latestTokens: margin * (frozen ? latest.entries[0]!.tokens : latest.turn.tokens),
    documentTokens: sum(documentTokens, (tokens) => tokens),
    recallTokens: Math.min(shares.recall * roomTokens, margin * sum(recalled, ({ tokens }) => tokens)),
  };
  const recent = new RecentTurns(transcript, latest.turn, {
    tokens: overfetch * storedRoom,
    turns: strategy === 'window' ? keepTurns - 1 : Infinity,
  });
  const [before] = transcript.readableBackFrom(latest.turn.turn - 1);
  const offered = layoutsOf(source, options, { recent, space, asOfRevision }).filter(
    (layout) =>
      (before !== undefined || !layout.shortensPrevious) &&
      recent.tokensFrom(layout.cut) * margin <= overfetch * layout.recentTokens,
  );
  const firstCut = offered[0]!.cut;
  const hasPrevious = before && offered.some((layout) => layout.shortensPrevious);
  const plan = {
    ...common,
    latest,
    previous: hasPrevious ? longTurn(before, shares.previous * storedRoom) : undefined,
    recent: recent.turns.slice(firstCut),
    layouts: offered.map((layout) => ({ ...layout, cut: layout.cut - firstCut })),
    recalled,
  };
  return { ...plan, revisions: revisionsOf(plan) };
}
