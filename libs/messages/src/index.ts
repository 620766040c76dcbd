export type { Role } from './content/entry.js';
export { isObject, objectOf, objectsOf, parseJson, stringOf } from './content/json.js';
export { leavingCacheMarksFor } from './formats/anthropic/cache-marks.js';
export { formatTraits } from './formats/codecs.js';
export {
  instructionsMessage,
  noteStoredCount,
  parseMessage,
  restoreMessage,
  type Message,
} from './message.js';
export type { Passage } from './content/passages.js';
export {
  beginsLikeMasked,
  fitsMask,
  fitsMaskedData,
  hasSameAttachments,
  hasWordsLeft,
  markCount,
  spokenChars,
} from './redaction/fits-mask.js';
export { isStretchOfMasked, textsLikeMasked } from './redaction/repeats-masked.js';
export { maskJson, maskText } from './redaction/mask-json.js';
export { maskMessage, maskMessageQuotes } from './redaction/mask-message.js';
export { mayQuote, quotedIds } from './redaction/mask-quotes.js';
export { Pattern } from './redaction/pattern.js';
export { convertMessages } from './render/convert.js';
export { exchangesOf } from './render/exchanges.js';
export { measureItem, measureMessages } from './render/items.js';
export type { InstructionsItem, NoteItem, PromptItem, TurnItem } from './render/items.js';
export { overheadOf, renderPrompt, type PromptRequest, type RenderedPrompt } from './render/render-prompt.js';
export type { Stub, Target, TurnMessage } from './render/rendering.js';
export { canonicalText, gistOf, sameMessage } from './same-message.js';
export { TextCache } from './text-cache.js';
export { clearTokenizerCache as clearTextCaches } from './tokens/encoding.js'; // RENAMED
export { counterFor, type CounterChoice, type TokenCounter } from './models/counter.js';
export { clearTokenizerCache, countTokens, cutToTokens } from './tokens/encoding.js';
export { bindsThinking, tokenizers, type Tokenizer } from './models/model-traits.js';
export { oversizeBound } from './models/oversize.js';
export { type Steps, TokenCounts } from './tokens/pausing.js';
