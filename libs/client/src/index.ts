export { type ErrorCode, type Format, type JsonObject, type OperationName, TurnlogError } from '#contracts';
export type { Answer, CallOptions, ConversationHandle, Item, Prompt, Request } from './calls.js';
export { ConnectionError } from './connection-error.js';
export { lastTurns } from './last-turns.js';
export type { MessageOf } from './messages.js';
export type { TurnlogOptions } from './transport.js';
export { Turnlog } from './turnlog.js';
