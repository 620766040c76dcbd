export { type ErrorCode, type Format, type JsonObject, type OperationName, TurnlogError } from '#contracts';
export { AgentTools } from './agent-tools/agent-tools.js';
export { type AgentToolName, agentToolNames } from './agent-tools/catalog.js';
export type { AgentToolOptions } from './agent-tools/options.js';
export type { ToolResult } from './agent-tools/shapes.js';
export type { SummaryReport, ToolBackend } from './agent-tools/tool.js';
export type { Answer, ConversationHandle, Item, Prompt, Request } from './calls.js';
export { ConnectionError } from './transport/connection-error.js';
export { Fallback } from './fallback/fallback.js';
export type { FallbackOptions, FallbackPrompt, LossReason, LostMessages } from './fallback/options.js';
export { lastTurns } from './last-turns.js';
export type { MessageOf } from './messages.js';
export type { CallOptions, TurnlogOptions } from './transport/options.js';
// These two are for turnlog/embedded, and are not a stable interface.
export type { EncodedRequest } from './transport/encode-request.js';
export type { Transport } from './transport/transport.js';
export { Turnlog } from './turnlog.js';
