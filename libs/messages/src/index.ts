export { joinChunks, mayBeChunk } from './chunks.js';
export type { Role } from './content/entry.js';
export { errorLinesOf, exitCodeOf, mainErrorLines, type ErrorLine } from './content/error-lines.js';
export { withoutEscapes } from './content/terminal.js';
export { isObject, objectOf, objectsOf, parseJson, stringOf } from './content/json.js';
export { leavingCacheMarksFor } from './formats/anthropic/cache-marks.js';
export { formatTraits, pairAlike } from './formats/codecs.js';
export { noteStoredCount, parseMessage, restoreMessage, textMessage } from './message.js';
export type { Message } from './message.js';
export { OpenCalls } from './content/open-calls.js';
export type { ToolPart } from './content/tool-parts.js';
export type { Passage } from './content/passages.js';
export { beginsLikeMasked, fitsMask, fitsMaskedData, hasSameAttachments } from './redaction/fits-mask.js';
export { hasWordsLeft, markCount, spokenChars } from './redaction/fits-mask.js';
export { isStretchOfMasked, textsLikeMasked } from './redaction/repeats-masked.js';
export { argumentChars, hasOtherCalls } from './redaction/other-calls.js';
export { contentTextsOf, valuesOfJson } from './redaction/content-texts.js';
export { maskAcrossChunks } from './redaction/mask-chunks.js';
export { maskJson, maskText } from './redaction/mask-json.js';
export { maskMessage, maskMessageQuotes } from './redaction/mask-message.js';
export { mayQuote, quotedIds } from './redaction/mask-quotes.js';
export { Pattern } from './redaction/pattern.js';
export { carrySetup, takesSetup } from './render/carry-setup.js';
export { convertMessages } from './render/convert.js';
export { exchangesOf } from './render/exchanges.js';
export { measureItem, measureMessages } from './render/items.js';
export type { InstructionsItem, NoteItem, PromptItem, TurnItem } from './render/items.js';
export { Draft } from './prompt/draft.js';
export { overheadOf, renderPrompt, type PromptRequest, type RenderedPrompt } from './prompt/render-prompt.js';
export type { Target, TurnMessage } from './render/rendering.js';
export type { Stub } from './render/stubs/stub.js';
export {
  hostedCallIdsOf,
  isReasoningReference,
  isSupportingItem,
  itemIdOf,
  itemTypeOf,
} from './reply-items.js';
export { canonicalText, gistOf, sameMessage } from './same-message.js';
export { TextCache } from './text-cache.js';
export { counterFor, counterV1For, type TokenCounter } from './models/counter.js';
export {
  clearTokenizerCache,
  countTokens,
  cutToTokens,
  fitsTokens,
  frequencyRankOf,
} from './tokens/encoding.js';
export { type ModelRules, modelRulesSchema, tokenizers, type Tokenizer } from './models/model-rules.js';
export { builtInModels, ModelTable, ownModelsSchema } from './models/model-table.js';
export { oversizeBound } from './models/oversize.js';
export { doCountJob } from './tokens/count-job.js';
export { type CountJob, TokenCounts } from './tokens/token-counts.js';
export { uiFormat } from './formats/ai-sdk/ui-message.js';
export { answerIdsOf, callIdsOf, stepMessagesOf, toolDataOf, withoutAnswers } from './ui/read-ui.js';
export { hasSameJson, isModelMessage, isQuestionFrom, isUi, marksIn, uiIdOf } from './ui/read-ui.js';
export { continueUiMessage, toUiMessage, withUiId } from './ui/write-ui.js';
