import { TurnlogError } from '#contracts';
import type { Runs } from '#conversation';
import { measureItem, overheadOf, type RenderedPrompt } from '#messages';
import type { PromptPlan } from '../plan/plan-prompt.js';
import { contentOf, type PromptContents } from '../request.js';
import { pinNote } from '../render/v1/wording.js';
import { renderers, rendererVersion, renderSelection } from '../render/renderers.js';
import { instructionItems } from '../render/v1/render.js';
import { extendRuns, type Adjusted, type Selection, type Span } from '../selection/selection.js';
import { sum } from '../sum.js';
import { Filler, type Filling } from './budget-filler.js';
import { Scale, type SentTurn } from './token-meter.js';

/** Sizes add up, but for the few tokens that only the whole prompt shows, so a second attempt is rare. */
const mostAttempts = 5;

type Mandatory = Pick<Selection, 'instructions' | 'pins' | 'documents'>;

function unlessEmpty<Row>(rows: readonly Row[]): readonly Row[] | undefined {
  return rows.length > 0 ? rows : undefined;
}

function spansOf(turns: readonly SentTurn[]): Span[] {
  const spans: [number, number, number, Runs][] = [];
  for (const { turn, entries, tokens } of turns) {
    let span = spans.at(-1);
    if (span?.[1] !== turn - 1) spans.push((span = [turn, turn, 0, []]));
    span[1] = turn;
    span[2] += tokens;
    for (const { revision } of entries) extendRuns(span[3], revision);
  }
  return spans;
}

function mandatoryOf(plan: PromptPlan, scale: Scale): Mandatory {
  const { inputs, target } = plan;
  const revisions: Runs = [];
  for (const { revision } of plan.instructions) extendRuns(revisions, revision);
  const source = revisions.length > 0 ? { revisions } : inputs.instructions ? {} : undefined;
  const tokens = sum(instructionItems(source, inputs, scale.contents), (item) => measureItem(item, target));
  return {
    instructions: source && { tokens, ...source },
    pins: unlessEmpty(
      plan.pins.map(({ pinId }) => [
        pinId,
        scale.note(pinNote(contentOf(scale.contents, 'pin', pinId)?.text)),
      ]),
    ),
    documents: unlessEmpty(plan.documentTokens),
  };
}

function adjustmentsOf(
  plan: PromptPlan,
  { turns, summaries, withheld = 0 }: Filling,
  rendered: RenderedPrompt,
): Adjusted[] {
  const turnOf = (messageId: number): number =>
    turns.findLast(({ entries }) => entries.some((entry) => entry.messageId === messageId))?.turn ?? 0;
  const own: Adjusted[] = [
    ['summary_shortened', summaries.shortened],
    ['pin_deferred', plan.loop?.deferredPins ?? 0],
    ['recall_degraded', Number(plan.isRecallDegraded)],
    ['recall_withheld', withheld],
    ['prefix_changed', Number(rendered.providerOptions !== undefined)],
  ];
  for (const { turn, droppedMessages } of turns) {
    if (droppedMessages) own.push(['messages_dropped', droppedMessages, turn]);
  }
  return [
    ...rendered.adjustments.map(({ kind, count, messageIds: [first] }): Adjusted =>
      first === undefined ? [kind, count] : [kind, count, turnOf(first), first],
    ),
    ...own.filter(([, count]) => count > 0),
  ];
}

function selectionOf(plan: PromptPlan, mandatory: Mandatory, filling: Filling): Selection {
  const { strategy, budget, format, model, tokenizer, cacheBreakpoints } = plan.options;
  const { summaries, turns, recalled, hasOverflowed } = filling;
  // Nothing tells whether the turn's earlier prompts recalled the same turns.
  const prefixChanged = plan.loop && (plan.loop.isDisturbed || hasOverflowed || plan.recalled.length > 0);
  return {
    renderer: rendererVersion,
    strategy,
    budget,
    format,
    model,
    tokenizer,
    tokens: 0,
    latestTurn: plan.latestTurn,
    ...mandatory,
    tools: plan.inputs.tools === undefined ? undefined : true,
    summaries: unlessEmpty(summaries.notes),
    turns: unlessEmpty(spansOf(turns)),
    recalled: unlessEmpty(spansOf(recalled)),
    stubs: unlessEmpty(turns.filter(({ stubs }) => stubs).flatMap(({ stubs = [] }) => stubs)),
    dropsOldReasoning: plan.target.counter.bindsThinking || undefined,
    cacheBreakpoints: cacheBreakpoints || undefined,
    prefixChanged: prefixChanged || undefined,
    constraintsLeftOut: summaries.constraintsLeftOut || undefined,
  };
}

/** Fits a plan to its budget by exact counts, and renders it. Throws `budget_too_small`. */
export function assemblePrompt(
  plan: PromptPlan,
  contents: PromptContents,
): { selection: Selection; rendered: RenderedPrompt } {
  const { tag, inputs, target } = plan;
  const { budget } = plan.options;
  const scale = new Scale(plan, contents);
  const mandatory = mandatoryOf(plan, scale);
  const filler = new Filler(plan, scale);
  const render = (filling: Filling): { selection: Selection; rendered: RenderedPrompt } => {
    const selection = selectionOf(plan, mandatory, filling);
    const rendered = renderSelection(selection, tag, inputs, contents, renderers, plan.caches);
    selection.tokens = rendered.tokens;
    selection.adjustments = unlessEmpty(adjustmentsOf(plan, filling, rendered));
    return { selection, rendered };
  };

  const mandatoryTokens =
    overheadOf(target, inputs.tools).tokens +
    (mandatory.instructions?.tokens ?? 0) +
    sum(mandatory.pins ?? [], ([, tokens]) => tokens) +
    sum(plan.documentTokens, (tokens) => tokens);
  let unforeseenTokens = 0;
  for (let attempt = 0; attempt < mostAttempts; attempt++) {
    const filling = filler.within(budget - mandatoryTokens - unforeseenTokens);
    if (!filling) break;
    const prompt = render({ ...filling, hasOverflowed: filling.hasOverflowed || attempt > 0 });
    const { tokens } = prompt.rendered;
    if (tokens <= budget) return prompt;
    const foreseen = sum([filling.summaries, ...filling.turns, ...filling.recalled], (own) => own.tokens);
    unforeseenTokens = tokens - mandatoryTokens - foreseen + attempt * attempt * 8;
  }

  const least = render(filler.least());
  const requiredTokens = least.rendered.tokens;
  if (requiredTokens <= budget) return least;
  throw new TurnlogError(
    'budget_too_small',
    `budget: the instructions, tools, pins, documents and latest message need ${requiredTokens} tokens, and the budget is ${budget}. Raise it, or send less.`,
    { path: 'budget', requiredTokens },
  );
}
