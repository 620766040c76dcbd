import { hasErrorCode, TurnlogError } from '#contracts';
import { noteStoredCount, oversizeBound, type TokenCounts } from '#messages';
import type { PromptPlan } from '../plan/plan-prompt.js';
import { contentOf, type PromptContents, type PromptInputs } from '../request.js';
import { documentNote, pinNote } from '../render/shared/items.js';
import { assemblePrompt } from './assemble-prompt.js';

/** The refusal of text that was not counted to its end. Its `requiredTokens` is an upper bound. */
export class FarOverBudget extends TurnlogError {
  constructor(budget: number, requiredTokens: number) {
    super(
      'budget_too_small',
      `budget: the instructions, tools, pins and documents are far over the budget of ${budget}, and were not counted to the end. They need at most ${requiredTokens} tokens with the latest message. Send less, or raise the budget.`,
      { path: 'budget', requiredTokens },
    );
  }
}

/**
 * Throws `budget_too_small` where the request's inputs and the pins are far over the budget, having counted only
 * enough of them to know. `bare` is the plan of the same prompt with no inputs and no room for history.
 */
export function refuseOversized(
  { bare, contents }: { bare: PromptPlan; contents: PromptContents },
  { inputs, budget }: { inputs: PromptInputs; budget: number },
  counts: TokenCounts,
): void {
  const { instructions = '', tools, documents = [] } = inputs;
  for (const content of contents.values())
    if (content.kind === 'message') noteStoredCount(counts, content.message);
  const texts = [
    // Rendering drops blank instructions.
    ...(/[^\s\u0085]/.test(instructions) ? [instructions] : []),
    ...bare.pins.map(({ pinId }) => pinNote(contentOf(contents, 'pin', pinId)?.text)),
    ...documents.map(documentNote),
  ];
  const bound = oversizeBound({ texts, tools }, budget, { counter: bare.target.counter, counts });
  if (bound === undefined) return;
  const otherTokens = leastTokens({ ...bare, pins: [] }, contents);
  throw new FarOverBudget(budget, bound + otherTokens);
}

function leastTokens(plan: PromptPlan, contents: PromptContents): number {
  try {
    return assemblePrompt(plan, contents).rendered.tokens;
  } catch (error) {
    if (hasErrorCode(error, 'budget_too_small')) return error.facts.requiredTokens ?? 0;
    throw error;
  }
}
