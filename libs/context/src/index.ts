export { assemblePrompt } from './assemble/assemble-prompt.js';
export { FarOverBudget, refuseOversized } from './assemble/refuse-oversized.js';
export { PromptCaches } from './caches/prompt-caches.js';
export { borrowedBy, dateTokens } from './plan/borrowing.js';
export { planPrompt, type PromptPlan } from './plan/plan-prompt.js';
export type { PromptContent, PromptContents, PromptInputs, PromptOptions } from './request.js';
export type { PromptSource, Recalled, RecalledMessage, Retrieved, TextRanges } from './request.js';
export type { BorrowedContents, BorrowedHit, MemoryOffer } from './request.js';
export {
  allBorrowed,
  type BlockChoice,
  type Borrowed,
  memoryIdOf,
  parseMemoryId,
} from './selection/borrowed.js';
export {
  type ConversationIds,
  describeSelection,
  type SelectionDescription,
} from './selection/describe-selection.js';
export { renderers, rendererVersion, renderSelection } from './render/renderers.js';
export {
  cutOf,
  packSelection,
  revisionsOf,
  selectionSchema,
  summaryRevisionsOf,
} from './selection/selection.js';
export type { Selection } from './selection/selection.js';
