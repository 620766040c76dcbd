import { TurnlogError } from '#contracts';
import type { MessageEntry, Runs } from '#conversation';
import { measureItem, overheadOf, type RenderedPrompt } from '#messages';
import type { SummaryBlock } from '../caches/known-sizes.js';
import type { PromptPlan } from '../plan/plan-prompt.js';
import { type BorrowedContents, contentOf, type PromptContents } from '../request.js';
import { instructionItems, pinNote } from '../render/shared/items.js';
import type { PrefixRenderer } from '../render/prefix-renderer.js';
import { rendererVersion, renderSelection } from '../render/renderers.js';
import type { AdjustmentCount, Selection, TurnSpan } from '../selection/selection.js';
import { sum } from '../sum.js';
import { BudgetFiller, type Fill } from './budget-filler.js';
import { type BorrowedNote, measureBlock } from './fit-borrowed.js';
import { TokenMeter, type SentTurn } from './token-meter.js';

/** The whole prompt can be a few tokens larger than its parts. It is then filled again, which is rare. */
const mostAttempts = 5;

type AssembledPrompt = { selection: Selection; rendered: RenderedPrompt };
/** What every prompt holds, whatever its budget. */
type Mandatory = Pick<Selection, 'instructions' | 'pins' | 'documents'>;

function unlessEmpty<Row>(rows: readonly Row[]): readonly Row[] | undefined {
  return rows.length > 0 ? rows : undefined;
}

/** Adds the entries' revisions in their order, which `toRuns` would sort. */
function extendRuns(runs: Runs, entries: readonly { revision: number }[]): Runs {
  for (const { revision } of entries) {
    const last = runs.at(-1);
    if (last?.[1] === revision - 1) last[1] = revision;
    else runs.push([revision, revision]);
  }
  return runs;
}

function spansOf(turns: readonly SentTurn[]): TurnSpan[] {
  const spans: { firstTurn: number; lastTurn: number; tokens: number; revisions: Runs }[] = [];
  for (const { turn, entries, tokens, workLog } of turns) {
    let span = spans.at(-1);
    if (span?.lastTurn !== turn - 1)
      spans.push((span = { firstTurn: turn, lastTurn: turn, tokens: 0, revisions: [] }));
    span.lastTurn = turn;
    span.tokens += tokens - (workLog?.tokens ?? 0);
    extendRuns(span.revisions, entries);
  }
  return spans;
}

function mandatoryOf(plan: PromptPlan, meter: TokenMeter): Mandatory {
  const { inputs, target } = plan;
  const revisions = extendRuns([], plan.instructions);
  const source = revisions.length > 0 ? { revisions } : inputs.instructions ? {} : undefined;
  const tokens = sum(instructionItems(source, inputs, meter.contents), (item) => measureItem(item, target));
  const pinTokens = (pinId: number): number =>
    meter.note(pinNote(contentOf(meter.contents, 'pin', pinId)?.text));
  return {
    instructions: source && { tokens, ...source },
    pins: unlessEmpty(plan.pins.map(({ pinId }) => ({ pinId, tokens: pinTokens(pinId) }))),
    documents: unlessEmpty(plan.documentTokens),
  };
}

function summaryBlocksOf({ summaries, turns }: Fill): SummaryBlock[] {
  return [summaries, ...turns.filter(({ workLog }) => workLog).map(({ workLog }) => workLog!)];
}

/** The changes of tools and effort whose messages the fill leaves out. */
function carriedOf({ setupChanges }: PromptPlan, { turns }: Fill): MessageEntry[] {
  if (setupChanges.entries.length === 0) return [];
  const sent = new Set(turns.flatMap(({ entries }) => entries.map(({ revision }) => revision)));
  return setupChanges.entries.filter(({ revision }) => !sent.has(revision));
}

function adjustmentsOf(plan: PromptPlan, fill: Fill, rendered: RenderedPrompt): AdjustmentCount[] {
  const { turns, recalled } = fill;
  const turnOf = (messageId: number): number =>
    turns.find(({ entries }) => entries.some((entry) => entry.messageId === messageId))?.turn ?? 0;
  const byRendering = rendered.adjustments.map(({ kind, count, messageId }) =>
    messageId === undefined ? { kind, count } : { kind, count, turn: turnOf(messageId), messageId },
  );
  const byFitting: AdjustmentCount[] = [
    { kind: 'summary_shortened', count: sum(summaryBlocksOf(fill), ({ shortened }) => shortened) },
    { kind: 'setup_carried', count: carriedOf(plan, fill).length },
    { kind: 'setup_dropped', count: Number(plan.setupChanges.hasOlder) },
    { kind: 'pin_deferred', count: plan.loop?.deferredPins ?? 0 },
    { kind: 'recall_degraded', count: Number(plan.isRecallDegraded) },
    { kind: 'memory_lagging', count: Number(plan.borrowed?.choice.shortfall === 'lagging') },
    { kind: 'memory_withheld', count: Number(plan.borrowed?.choice.shortfall === 'withheld') },
    { kind: 'recall_withheld', count: recalled.withheld },
    { kind: 'prefix_changed', count: Number(rendered.providerOptions !== undefined) },
  ];
  for (const { turn, droppedMessages: count } of turns)
    if (count) byFitting.push({ kind: 'messages_dropped', count, turn });
  return [...byRendering, ...byFitting.filter(({ count }) => count > 0)];
}

function selectionOf(plan: PromptPlan, mandatory: Mandatory, block: BorrowedNote, fill: Fill): Selection {
  const { strategy, budget, format, model, tokenizer, cacheBreakpoints } = plan.options;
  const { turns, recalled, borrowed, hasOverflowed } = fill;
  const blocks = summaryBlocksOf(fill);
  const carried = carriedOf(plan, fill);
  // Recall counts as a change, because it is unknown what the turn's earlier prompts recalled.
  const { loop } = plan;
  const summaries = blocks.map(({ notes }) => notes).reduce((all, notes) => all.concat(notes));
  const prefixChanged =
    loop &&
    (loop.mayHaveNewPrefix ||
      hasOverflowed ||
      plan.recalled.length > 0 ||
      (plan.borrowed && (plan.borrowed.hits.length > 0 || plan.borrowed.choice.revision > loop.beganAt)) ||
      summaries.some(({ revision }) => revision > loop.beganAt));
  const { rules } = plan.target.counter;
  return {
    renderer: rendererVersion,
    strategy,
    budget,
    format,
    model,
    tokenizer,
    rules: model !== undefined || rules?.needsEncryptedReasoning ? rules : undefined,
    tokens: 0,
    latestTurn: plan.latestTurn,
    instructions: mandatory.instructions,
    pins: mandatory.pins,
    documents: mandatory.documents,
    tools: plan.inputs.tools === undefined ? undefined : true,
    summaries: unlessEmpty(summaries),
    turns: unlessEmpty(spansOf(turns)),
    leftOut: unlessEmpty(turns.filter(({ leftOut }) => leftOut).map(({ leftOut }) => leftOut!)),
    carried: carried.length > 0 ? extendRuns([], carried) : undefined,
    recalled: unlessEmpty(spansOf(recalled.turns)),
    borrowed: plan.borrowed && { choice: plan.borrowed.choice, block: block.lines, recalled: borrowed.lines },
    latestSentAt: recalled.turns.length + borrowed.lines.length > 0 ? plan.latestSentAt : undefined,
    passages: unlessEmpty(recalled.passages),
    corrections: unlessEmpty(recalled.corrections),
    stubs: unlessEmpty(turns.filter(({ stubs }) => stubs).flatMap(({ stubs = [] }) => stubs)),
    dropsOldReasoning: plan.target.counter.bindsThinking || undefined,
    cacheBreakpoints: cacheBreakpoints || undefined,
    prefixChanged: prefixChanged || undefined,
    constraintsLeftOut: sum(blocks, ({ constraintsLeftOut }) => constraintsLeftOut) || undefined,
  };
}

/** What assembly uses beside a plan and its text. */
interface Aids {
  readonly borrowedContents?: BorrowedContents;
  /** Of the plan's conversation. */
  readonly renderer?: PrefixRenderer;
}

class Assembly {
  private readonly meter: TokenMeter;
  private readonly mandatory: Mandatory;
  private readonly block: BorrowedNote;
  private readonly filler: BudgetFiller;

  constructor(
    private readonly plan: PromptPlan,
    contents: PromptContents,
    private readonly aids: Aids,
  ) {
    this.meter = new TokenMeter(plan, contents, aids.borrowedContents ?? new Map());
    this.mandatory = mandatoryOf(plan, this.meter);
    this.block = measureBlock(this.meter);
    this.filler = new BudgetFiller(plan, this.meter);
  }

  /** The prompt of the first layout that fits the budget. */
  best(): AssembledPrompt | undefined {
    const { plan, mandatory } = this;
    const { budget } = plan.options;
    const mandatoryTokens =
      overheadOf(plan.target, plan.inputs.tools) +
      (mandatory.instructions?.tokens ?? 0) +
      sum(mandatory.pins ?? [], ({ tokens }) => tokens) +
      this.block.tokens +
      sum(plan.documentTokens, (tokens) => tokens);
    let unforeseenTokens = 0;
    for (let attempt = 0; attempt < mostAttempts; attempt++) {
      const fill = this.fillWithin(budget - mandatoryTokens - unforeseenTokens);
      if (!fill) break;
      const prompt = this.render({ ...fill, hasOverflowed: fill.hasOverflowed || attempt > 0 });
      const { tokens } = prompt.rendered;
      if (tokens <= budget) return prompt;
      const foreseen = sum(
        [fill.summaries, ...fill.turns, fill.recalled, fill.borrowed],
        (own) => own.tokens,
      );
      unforeseenTokens = tokens - mandatoryTokens - foreseen + attempt * attempt * 8;
    }
    return undefined;
  }

  least(): AssembledPrompt {
    const { budget } = this.plan.options;
    const least = this.render(this.filler.least());
    const requiredTokens = least.rendered.tokens;
    if (requiredTokens <= budget) return least;
    throw new TurnlogError(
      'budget_too_small',
      `budget: the instructions, tools, pins, documents and latest message need ${requiredTokens} tokens, and the budget is ${budget}. Raise it, or send less.`,
      { path: 'budget', requiredTokens },
    );
  }

  private fillWithin(roomTokens: number): Fill | undefined {
    const { plan, meter, filler } = this;
    const fill = filler.within(roomTokens);
    return fill && carriedOf(plan, fill).length > 0 ? filler.within(roomTokens - meter.carriedSetup()) : fill;
  }

  private render(fill: Fill): AssembledPrompt {
    const { plan } = this;
    const { tag, inputs, caches } = plan;
    const { contents, borrowedContents } = this.meter;
    const selection = selectionOf(plan, this.mandatory, this.block, fill);
    const rendered =
      this.aids.renderer?.render({ selection, tag, inputs, contents, borrowedContents, caches }) ??
      renderSelection(selection, tag, inputs, contents, { caches, borrowedContents });
    selection.tokens = rendered.tokens;
    selection.adjustments = unlessEmpty(adjustmentsOf(plan, fill, rendered));
    return { selection, rendered };
  }
}

/** Fits a complete plan to its budget by exact counts, and renders it. Throws `budget_too_small`. */
export function assemblePrompt(plan: PromptPlan, contents: PromptContents, aids: Aids = {}): AssembledPrompt {
  const assembly = new Assembly(plan, contents, aids);
  return assembly.best() ?? assembly.least();
}

/** The same for any plan. Undefined if the plan stopped early, and none of its layouts fits. */
export function assembleIfFits(
  plan: PromptPlan,
  contents: PromptContents,
  aids: Aids,
): AssembledPrompt | undefined {
  return plan.isComplete ? assemblePrompt(plan, contents, aids) : new Assembly(plan, contents, aids).best();
}
