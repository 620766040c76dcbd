import { CommanderError } from 'commander';
import { ConnectionError, type ErrorCode, TurnlogError } from '#client';
import { note, OutputClosed } from './output.js';

const exitCodes = {
  /** The command ran, and its answer is no: a check failed, or work did not finish. */
  failed: 1,
  usage: 2,
  notFound: 3,
  conflict: 4,
  denied: 5,
  unavailable: 6,
  error: 7,
} as const;

const exitCodeOf: Record<ErrorCode, number> = {
  invalid_request: exitCodes.usage,
  too_large: exitCodes.usage,
  budget_too_small: exitCodes.usage,
  not_found: exitCodes.notFound,
  revision_conflict: exitCodes.conflict,
  source_changed: exitCodes.conflict,
  idempotency_conflict: exitCodes.conflict,
  unauthenticated: exitCodes.denied,
  forbidden: exitCodes.denied,
  rate_limited: exitCodes.unavailable,
  store_unavailable: exitCodes.unavailable,
  internal: exitCodes.error,
};

export function usageError(message: string): TurnlogError {
  return new TurnlogError('invalid_request', message);
}

/** Call it before printing, so that the exit code is set even if standard output is closed early. */
export function failUnless(isGood: boolean): void {
  if (!isGood) process.exitCode = exitCodes.failed;
}

/** Says in one line what went wrong, and sets the exit code. */
export function fail(error: unknown, asJson: boolean): void {
  if (error instanceof OutputClosed) return;
  // Commander has already printed the help, or its message for a person.
  if (error instanceof CommanderError) {
    if (asJson && error.exitCode !== 0)
      note(JSON.stringify({ code: 'invalid_request', detail: error.message }));
    process.exitCode = error.exitCode === 0 ? 0 : exitCodes.usage;
    return;
  }
  const { exitCode, ...problem } = explain(error);
  process.exitCode = exitCode;
  note(asJson ? JSON.stringify(problem) : `turnlog: ${problem.detail}`);
}

/** Matched by name, since importing the class would load SQLite for every command. With a `cause` it is an outage. */
function isWrongStore(error: unknown): boolean {
  return error instanceof Error && error.name === 'StoreRefused' && error.cause === undefined;
}

function explain(error: unknown): { exitCode: number; code: string; detail: string } {
  if (error instanceof ConnectionError) {
    const remedy =
      error.code === 'unreachable' ? ' Start it with "turnlog serve", or set --url or TURNLOG_URL.' : '';
    return { exitCode: exitCodes.unavailable, code: error.code, detail: error.message + remedy };
  }
  if (error instanceof TurnlogError) {
    const { code, message, facts } = error;
    const remedy = code === 'unauthenticated' ? ' The key is read from TURNLOG_API_KEY.' : '';
    return { exitCode: exitCodeOf[code] ?? exitCodes.error, code, detail: message + remedy, ...facts };
  }
  return {
    exitCode: isWrongStore(error) ? exitCodes.usage : exitCodes.error,
    code: 'error',
    detail: error instanceof Error ? error.message : String(error),
  };
}
