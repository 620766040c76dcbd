import { TurnlogError } from '#contracts';

/** The store cannot be opened as configured. The message is one line, fit to show as it is. */
export class StoreRefused extends Error {
  override readonly name = 'StoreRefused';
}

export function unavailable(problem: string, cause?: unknown): TurnlogError {
  const remedy =
    'Try again shortly. A write may have been stored, so repeat it with the same Idempotency-Key.';
  return new TurnlogError('store_unavailable', `${problem}. ${remedy}`, {}, { cause });
}

export function reasonOf(error: unknown): string {
  // A host with several addresses fails with one error for each, and no message of its own.
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  return (error instanceof Error ? error.message : String(error)).replaceAll('\n', ' ');
}
