export { assembleIfFits, assemblePrompt } from './assemble/assemble-prompt.js';
export { FarOverBudget, refuseOversized } from './assemble/refuse-oversized.js';
export { KnownLayouts } from './caches/known-layouts.js';
export { PromptCaches } from './caches/prompt-caches.js';
export { borrowedBy, dateTokens } from './plan/borrowing.js';
export { planPrompt, type PromptPlan, type Retrieved } from './plan/plan-prompt.js';
export type { PromptContent, PromptContents, PromptInputs, PromptOptions } from './request.js';
export type { PromptSource, Recalled, RecalledMessage, TextRanges } from './request.js';
export { type BorrowedContents, inputTextLength } from './request.js';
export type { BlockChoice, Borrowed, BorrowedHit, MemoryOffer } from './borrowed.js';
export { allBorrowed, memoryIdOf, parseMemoryId } from './selection/borrowings.js';
export {
  type ConversationIds,
  describeSelection,
  type SelectionDescription,
} from './selection/describe-selection.js';
export { PrefixRenderer } from './render/prefix-renderer.js';
export { renderers, rendererVersion, renderSelection } from './render/renderers.js';
export {
  cutOf,
  packSelection,
  revisionsOf,
  selectionSchema,
  summaryRevisionsOf,
} from './selection/selection.js';
export type { Selection } from './selection/selection.js';
