import {
  AccessDeniedError,
  MaxAppendSizeExceededError,
  StreamDeletedError,
  UnknownError,
  WrongExpectedVersionError,
} from '@eventstore/db-client';
import { status } from '@grpc/grpc-js';
import { TurnlogError } from '#contracts';
import { reasonOf, unavailable } from '../../ports/errors.js';

/** What a call works on. The server grants `$all` apart from the other streams. */
export type Target = 'stream' | '$all';

export interface SizeLimit {
  readonly setting: 'MaxAppendSize' | 'MaxAppendEventSize';
  readonly bytes: number;
}

/** The limit that an append was refused for. */
export function sizeLimitOf(error: unknown): SizeLimit | undefined {
  if (error instanceof MaxAppendSizeExceededError)
    return { setting: 'MaxAppendSize', bytes: error.maxAppendSize };
  // The client has no type for this one.
  const bytes = /exceeds Maximum Append Event Size of (\d+)/.exec(reasonOf(error))?.[1];
  return bytes === undefined ? undefined : { setting: 'MaxAppendEventSize', bytes: Number(bytes) };
}

/** A read of `$all` named a position inside the log at which no record starts. */
export function isInvalidPosition(error: unknown): boolean {
  return error instanceof UnknownError && error.message.includes('invalid position');
}

/** Version 23.10 reports an invalid position this way, as it does any fault of its own. */
export function isUnknownError(failure: unknown): boolean {
  return failure instanceof TurnlogError && codeOf(failure.cause) === status.UNKNOWN;
}

/** The server's answer to the call itself. A retry would not change it, so the caller handles it. */
export function isFinalAnswer(error: unknown): boolean {
  return (
    error instanceof WrongExpectedVersionError ||
    error instanceof StreamDeletedError ||
    sizeLimitOf(error) !== undefined ||
    isInvalidPosition(error)
  );
}

/** The error for a call whose attempts have all failed. Only an outage that may pass says to try again. */
export function failureOf(error: unknown, target: Target): TurnlogError {
  if (codeOf(error) === status.UNAUTHENTICATED) {
    return new TurnlogError(
      'store_unavailable',
      'EventStoreDB does not accept the user name and password. Correct them in the connection string.',
    );
  }
  if (error instanceof AccessDeniedError && target === '$all') {
    return new TurnlogError(
      'store_unavailable',
      'This EventStoreDB user may not read $all, which Turnlog follows. Add the user to the readRoles ($acl.$r) in the metadata of $all, or to the group $admins.',
    );
  }
  if (error instanceof AccessDeniedError) {
    return new TurnlogError(
      'internal',
      'EventStoreDB denies access to a stream. Name a user in the connection string, as esdb://user:password@host, who may read and write the streams that begin with "turnlog".',
    );
  }
  if (codeOf(error) === status.INVALID_ARGUMENT)
    return new TurnlogError('internal', `EventStoreDB refuses this call: ${reasonOf(error)}`);
  return unavailable(`EventStoreDB cannot serve: ${reasonOf(error)}`, error);
}

function codeOf(error: unknown): status | undefined {
  return (error as { code?: status } | undefined)?.code;
}
