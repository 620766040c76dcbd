export { assemblePrompt } from './assemble/assemble-prompt.js';
export { FarOverBudget, refuseOversized } from './assemble/refuse-oversized.js';
export { PromptCaches } from './caches/prompt-caches.js';
export { planPrompt, type PromptPlan } from './plan/plan-prompt.js';
export type {
  PromptContent,
  PromptContents,
  PromptInputs,
  PromptOptions,
  PromptSource,
  Recalled,
} from './request.js';
export { describeSelection, type SelectionDescription } from './selection/describe-selection.js';
export { renderers, rendererVersion, renderSelection, type Renderers } from './render/renderers.js';
export { revisionsOf, selectionSchema, summaryRevisionsOf, type Selection } from './selection/selection.js';
