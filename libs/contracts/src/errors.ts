import { recogniseAcrossPackages } from './across-packages.js';

/** The one error table. REST and gRPC both answer from it. */
export const errorTable = {
  invalid_request: { http: 400, grpc: 'INVALID_ARGUMENT', title: 'Invalid request' },
  unauthenticated: { http: 401, grpc: 'UNAUTHENTICATED', title: 'Unauthenticated' },
  forbidden: { http: 403, grpc: 'PERMISSION_DENIED', title: 'Forbidden' },
  not_found: { http: 404, grpc: 'NOT_FOUND', title: 'Not found' },
  revision_conflict: { http: 409, grpc: 'ABORTED', title: 'Revision conflict' },
  source_changed: { http: 409, grpc: 'ABORTED', title: 'Source changed' },
  idempotency_conflict: { http: 409, grpc: 'ABORTED', title: 'Idempotency conflict' },
  too_large: { http: 413, grpc: 'RESOURCE_EXHAUSTED', title: 'Too large' },
  budget_too_small: { http: 422, grpc: 'FAILED_PRECONDITION', title: 'Budget too small' },
  rate_limited: { http: 429, grpc: 'RESOURCE_EXHAUSTED', title: 'Rate limited' },
  internal: { http: 500, grpc: 'INTERNAL', title: 'Internal error' },
  store_unavailable: { http: 503, grpc: 'UNAVAILABLE', title: 'Store unavailable' },
} as const;

export type ErrorCode = keyof typeof errorTable;

export interface ErrorFacts {
  /** The bad field, such as `messages[2].role`. */
  readonly path?: string;
  /** With `budget_too_small`: a budget that is enough. It is the smallest such, unless the text is far over. */
  readonly requiredTokens?: number;
  /** With `rate_limited`: how long to wait. */
  readonly retryAfterMs?: number;
}

/** A failure that the caller can act on. Its message names the cause and the remedy. */
export class TurnlogError extends Error {
  override readonly name: string = 'TurnlogError';

  constructor(
    readonly code: ErrorCode,
    detail: string,
    readonly facts: ErrorFacts = {},
    options?: ErrorOptions,
  ) {
    super(detail, options);
  }
}

recogniseAcrossPackages(TurnlogError, 'TurnlogError');

export function invalidField(path: string, problem: string): TurnlogError {
  return new TurnlogError('invalid_request', `${path}: ${problem}`, { path });
}

export function hasErrorCode(error: unknown, ...codes: readonly ErrorCode[]): error is TurnlogError {
  return error instanceof TurnlogError && codes.includes(error.code);
}

/** For `catch`: answers undefined where the thing is not found, and throws any other error again. */
export function ignoreNotFound(error: unknown): undefined {
  if (!hasErrorCode(error, 'not_found')) throw error;
}

/** Spells a path into a request as JavaScript does: `messages[2].role`. */
export function fieldPath(segments: readonly PropertyKey[]): string {
  return segments.reduce<string>((path, segment) => {
    if (typeof segment === 'number') return `${path}[${segment}]`;
    return path === '' ? String(segment) : `${path}.${String(segment)}`;
  }, '');
}
