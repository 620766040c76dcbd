import { TurnlogError } from './errors.js';

export interface Limits {
  readonly requestBytes: number;
  readonly messagesPerRequest: number;
  readonly jsonDepth: number;
  readonly idLength: number;
}

export const defaultLimits: Limits = {
  requestBytes: 32 * 1024 * 1024,
  messagesPerRequest: 10_000,
  jsonDepth: 64,
  idLength: 200,
};

/** A transport refuses before it knows the operation, so this advice has to be safe for every one. */
export function tooManyBytes(path: string, maxBytes: number): TurnlogError {
  const detail =
    `${path}: is over ${maxBytes} bytes, so it was not stored. Send less, or raise TURNLOG_MAX_REQUEST_BYTES. ` +
    'Only an append or an import can be split. Of a resent history, send only the newest messages, ' +
    'beginning with a user message that is stored.';
  return new TurnlogError('too_large', detail, { path });
}

/** `setTimeout` fires at once beyond this. */
export const maxTimerMs = 2 ** 31 - 1;
