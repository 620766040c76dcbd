export * from './across-packages.js';
export { erasedSchema, erasureSchema, eventSchema, verdictSchema } from './api/audit.js';
export { conversationSchema } from './api/conversations.js';
export * from './api/describe-erased.js';
export { instant, type JsonObject, maxPageSize, timeIfAny, timeOf, turnNumber, words } from './api/fields.js';
export { keySchema } from './api/keys.js';
export { memorySchema } from './api/memory-schema.js';
export * from './api/operation.js';
export * from './api/operations.js';
export { pinSchema, previewGaps, receiptSchema } from './api/prompts.js';
export { repairSchema } from './api/repairs.js';
export { failureSchema, summarySchema } from './api/summaries.js';
export {
  appendedSchema,
  importLineSchema,
  reasoningTokensSchema,
  storedMessageSchema,
  turnSchema,
} from './api/turns.js';
export * from './collect.js';
export * from './errors.js';
export * from './json/exported-conversation-writer.js';
export * from './json/json-text.js';
export * from './json/json-value.js';
export * from './json/read-json.js';
export * from './limits.js';
export * from './message-ids.js';
export * from './settings.js';
export * from './system-message.js';
export * from './vocabulary.js';
